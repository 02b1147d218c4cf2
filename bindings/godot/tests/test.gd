extends SceneTree
## Runs each method named test_..., with a new world, a Bide node that is ticked by hand, and an Actor.

const FOLDER: String = "user://scripts"

var world: Node
var bide: Bide
var actor: Actor
var output: Array[String] = []
var errors: Array[String] = []
var lines: Array[BideLine] = []
var menus: Array[BideMenu] = []
var places: Places = Places.new()
var script_count: int = 0
var failures: int = 0


## Hears what goes to Godot's output.
class Places:
	extends Logger

	var of_bide: Array[String] = []
	var of_gdscript: Array[String] = []

	func _log_error(
		function: String, file: String, line: int, _code: String, _rationale: String, _notify: bool, type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		if function == "Bide":
			of_bide.append("%s:%d" % [file, line])
		elif type != ERROR_TYPE_WARNING and function != "push_error":
			of_gdscript.append("%s:%d" % [file, line])


class Counter:
	var count: int = 0

	func next() -> int:
		count += 1
		return count


func _initialize() -> void:
	OS.add_logger(places)
	DirAccess.make_dir_recursive_absolute(FOLDER)
	await process_frame
	var count: int = 0
	for method: Dictionary in get_method_list():
		var name: String = method.name
		if not name.begins_with("test_"):
			continue
		print("- ", name)
		count += 1
		TranslationServer.set_locale("en_US")
		new_world()
		await call(name)
		expect(errors, [])
		expect(places.of_gdscript, [])
		places.of_gdscript.clear()
	if world:
		world.free()
	OS.remove_logger(places)
	print("%d tests, %d failures" % [count, failures])
	quit(1 if failures else 0)


func new_world() -> void:
	if world:
		world.free()
	for list: Array in [output, errors, lines, menus]:
		list.clear()
	world = Node.new()
	bide = Bide.new()
	bide.folder = FOLDER
	bide.ticking = Bide.Ticking.MANUAL
	bide.printed.connect(func(text: String) -> void: output.append(text))
	bide.failed.connect(func(text: String) -> void: errors.append(text))
	bide.line_shown.connect(func(line: BideLine) -> void: lines.append(line))
	bide.menu_shown.connect(func(menu: BideMenu) -> void: menus.append(menu))
	actor = Actor.new()
	actor.name = "Actor"
	world.add_child(bide)
	world.add_child(actor)
	root.add_child(world)


func expect(actual: Variant, expected: Variant) -> void:
	if typeof(actual) != typeof(expected) or actual != expected:
		failures += 1
		print("FAILED: expected %s, but got %s, at %s" % [expected, actual, get_stack().slice(1, 3)])


func expect_output(expected: Array) -> void:
	expect(output, expected)
	output.clear()


func expect_error(part: String) -> void:
	expect(part if errors.size() == 1 and part in errors[0] else str(errors), part)
	errors.clear()


func write(name: String, source: String) -> void:
	FileAccess.open(FOLDER.path_join(name + ".bide"), FileAccess.WRITE).store_string(source)


func run(source: String, args: Variant = null) -> int:
	script_count += 1
	write("script%d" % script_count, source)
	return bide.start("script%d" % script_count, actor, args)


func tick() -> void:
	bide.tick(0.25)


func load_in_new_world() -> void:
	var bytes: PackedByteArray = bide.save()
	new_world()
	expect(bide.load(bytes), OK)


func test_values_convert_both_ways() -> void:
	write("echo", "fn echo(value) { return value; }")
	for value: Variant in [null, true, 3, 2.5, "é😀", "é".repeat(300), "", Vector2(1, 2), Vector3(1, 2, 3), [1, ["a"]], {"a": {1: 2}}, actor]:
		expect(bide.evaluate("echo", "echo", [value]), value)
	expect(bide.evaluate("echo", "echo", [[&"a", Vector2i(1, 2), PackedInt32Array([4])]]), ["a", Vector2(1, 2), [4]])


func test_other_values_are_refused() -> void:
	bide.set_global("x", [Color.RED])
	expect_error("cannot take Godot's Color")
	bide.set_global("x", 1 << 60)
	expect_error("argument error")
	bide.define("Take", func(_value: Variant) -> void: pass)
	run("Take(fn () {});")
	expect_error("Take: Godot cannot take a script's Function")
	run("a = []; push(a, a); Take(a);")
	expect_error("holds itself")
	run("a = [1]; for (i = 0; i < 40; i++) a = [a, a]; Take(a);")
	expect_error("over a million items")


func test_members() -> void:
	run('self.position.x = 4; self.health -= 3; self.hide(); self.tags = ["a"]; print(self.name, self.total([1, 2.5], {a: self}));')
	expect_output(["Actor 4.5"])
	expect([actor.position, actor.health, actor.visible, actor.tags], [Vector2(4, 0), 7, false, ["a"]])
	for source: String in ['self.pay("a");', 'self.total(["a"]);', "self.tags = [1];", "self.position = 1;"]:
		run(source)
		expect_error("type error")
	run("self.health = 1.5;")
	expect_error("expected a whole Number")


func test_what_is_denied() -> void:
	bide.deny("Actor", "erase_saves")
	bide.set_global("others", [OS, bide, Resource.new()])
	for member: String in [
		"set_script(nil)", 'call("free")', 'callv("free", [])', 'set("script", nil)', "get_tree()", "get_parent()",
		'get_node("/root")', "free()", "script", "owner", "_secret", "erase_saves()", "material", 'propagate_call("free")',
		'emit_signal("arrived")', "get_viewport()", '_resume_pay(1)',
	]:
		run("print(self.%s);" % member)
		expect_error("Actor has no")
	for source: String in ["$others[0].get_name();", '$others[1].allow("OS");', "print($others[2].resource_path);"]:
		run(source)
		expect_error("has no")
	bide.allow("OS", "get_name")
	run("print($others[0].get_name());")
	expect_output([OS.get_name()])
	bide.deny("Actor", "health")
	expect_error("too late")
	bide.deny("Actor", "hide")
	expect_error("does not itself declare")
	bide.start("../outside")
	expect_error("is not a script's name")


func test_a_save_brings_no_rights() -> void:
	bide.allow("Node", "get_tree")
	run("wait_ticks(1); self.get_tree();")
	DirAccess.remove_absolute(FOLDER.path_join("script%d.bide" % script_count))
	load_in_new_world()
	tick()
	expect_error("Actor has no")


func test_signals_are_events_across_a_load() -> void:
	run('on(self, "hit", fn (hit) { print(hit[0], hit[1] == self); }); print(lock(self, "arrived"));')
	load_in_new_world()
	actor.hit.emit(2, actor)
	actor.arrived.emit()
	actor.painted.emit(Color.RED)
	tick()
	expect_output(["2 true", "nil"])


func test_a_signal_from_another_thread() -> void:
	run('print(lock(self, "hit")[0]);')
	var thread: Thread = Thread.new()
	var emit: Callable = func() -> void:
		Thread.set_thread_safety_checks_enabled(false)
		actor.hit.emit(5, null)
	thread.start(emit)
	thread.wait_to_finish()
	await process_frame
	await process_frame
	tick()
	expect_output(["5"])


func test_a_freed_node_is_gone() -> void:
	var other: Actor = Actor.new()
	bide.define("Free", func(node: Node) -> void: node.free())
	run("Free(args); print(alive(args));", other)
	expect_output(["false"])
	var owned: int = run("wait(100);")
	actor.free()
	tick()
	expect(bide.is_running(owned), false)


func test_a_wait_fails_when_its_object_is_freed() -> void:
	var other: Actor = Actor.new()
	run('args.walk("home");', other)
	other.free()
	tick()
	tick()
	expect_error("has been freed")
	other = Actor.new()
	bide.define("Walk", other.walk)
	run('Walk("home");')
	other.free()
	for count: int in 65:
		tick()
	expect_error("has been freed")


func test_a_native_may_free_the_world() -> void:
	bide.ticking = Bide.Ticking.IDLE
	bide.define("Leave", func() -> void: actor.free())
	var lost: Actor = Actor.new()
	bide.define("Quit", func() -> void: world.queue_free())
	run('self.walk("far");')
	write("leaving", 'wait_ticks(1); Leave(); Quit(); args.walk("on");')
	bide.start("leaving", null, lost)
	for count: int in 3:
		await process_frame
	expect(is_instance_valid(world), false)
	expect(lost.get_signal_connection_list("hit"), [])
	lost.arrived.emit()
	lost.free()


func test_engine_signals_and_classes_without_names() -> void:
	var timer: Timer = Timer.new()
	world.add_child(timer)
	bide.define("Make", func() -> Array: return [Counter.new(), create_timer(0)])
	run('made = Make(); lock(made[1], "timeout"); args.start(0.001); lock(args, "timeout"); print(made[0].next());', timer)
	while output.is_empty() and errors.is_empty():
		await process_frame
		tick()
	expect_output(["1"])


func test_handlers_of_a_function() -> void:
	var walk: Callable = func(place: String) -> Variant: return await actor.walk(place)
	var handlers: Dictionary = {
		"resume": func(place: String) -> String: return "already at " + place,
		"cancel": func(place: String) -> void: output.append("stop " + place),
	}
	bide.define("Go.Walk", walk, handlers)
	bide.cancel(run('Go.Walk("a");'))
	run('print(Go.Walk("b"));')
	expect(bide.load(bide.save()), OK)
	tick()
	expect_output(["stop a", "stop b", "already at b"])
	actor.arrived.emit()
	tick()
	expect_output([])
	bide.define("Other", walk, {"resum": walk})
	expect_error("resum")
	bide.define("Go.Walk", walk)
	expect_error("bound already")


func test_ref_counted_lives_until_forgotten() -> void:
	var thing: RefCounted = RefCounted.new()
	var watcher: WeakRef = weakref(thing)
	bide.set_global("thing", thing)
	thing = null
	thing = watcher.get_ref()
	expect(thing != null, true)
	bide.forget(thing)
	thing = null
	expect(watcher.get_ref() == null, true)
	expect(bide.get_global("thing"), null)


func test_awaiting_natives() -> void:
	var twice: Callable = func(number: int) -> int:
		await actor.arrived
		await actor.arrived
		return number * 2
	bide.define("Twice", twice)
	bide.define("Hit", func() -> Signal: return actor.hit)
	run("print(Twice(4)); print(Hit());")
	actor.arrived.emit()
	tick()
	expect_output([])
	actor.arrived.emit()
	tick()
	actor.hit.emit(1, null)
	tick()
	expect_output(["8", "[1, nil]"])


func test_natives_go_on_after_a_load() -> void:
	run('print(self.walk("home"));')
	run("print(self.pay(3));")
	load_in_new_world()
	expect([actor.history, actor.health], [["walk home"], 10])
	expect(bide.load(bide.save()), OK)
	expect(actor.history, ["walk home", "stop home", "walk home"])
	actor.arrived.emit()
	tick()
	expect_output(["at home", "10"])


func test_cancel_and_skip() -> void:
	var process: int = run('race { self.walk("a"); wait_ticks(1); } : "Passed."; print(self.walk("b"));')
	tick()
	expect(actor.history, ["walk a", "stop a"])
	bide.skip(process)
	tick()
	expect_output(["jumped to b"])
	expect(lines[0].is_open(), false)
	bide.cancel(run(': "Cut.";'))
	expect(lines[1].is_open(), false)


func test_dialogue_language_and_load() -> void:
	bide.folder = "res://scripts"
	bide.start("greeting", actor)
	expect([lines[0].speaker, lines[0].text, lines[0].id, Array(lines[0].tags)], [actor, "Hello.", "hello", ["warm"]])
	TranslationServer.set_locale("fr_FR")
	expect(lines[0].text, "Bonjour, été.")
	expect(bide.load(bide.save()), OK)
	expect([lines[0].is_open(), lines[1].text], [false, "Bonjour, été."])
	lines[1].finish()
	tick()
	expect(bide.load(bide.save()), OK)
	expect(menus[1].options, PackedStringArray(["Rester", "Leave"]))
	menus[0].choose(0)
	menus[1].choose(1)
	tick()
	expect_output(["left"])


func test_open_prompts_are_those_shown_and_unanswered() -> void:
	expect(bide.open_prompts(), [])
	var counts: Array[int] = []
	bide.line_shown.connect(func(_line: BideLine) -> void: counts.append(bide.open_prompts().size()))
	run('race { self: "A."; self: "B."; }')
	run('choose { "C" {} }')
	expect(counts, [1, 2])
	expect(bide.open_prompts(), [lines[0], lines[1], menus[0]])
	lines[0].finish()
	tick()
	expect(bide.open_prompts(), [menus[0]])


func test_ids_and_data() -> void:
	var thing: RefCounted = RefCounted.new()
	bide.set_id(thing, "thing")
	bide.set_global("things", [thing, RefCounted.new(), root, world])
	var bytes: PackedByteArray = bide.save({"colour": Color.RED})
	new_world()
	thing = RefCounted.new()
	bide.set_id(thing, "thing")
	expect(bide.saved_data(bytes), {"colour": Color.RED})
	expect(bide.load(bytes), OK)
	expect(bide.get_global("things"), [thing, null, null, world])


func test_data_that_would_not_come_back_is_refused() -> void:
	var cases: Dictionary = {"Object Actor": {"party": [actor]}, "Object": {actor: 1}, "Callable": tick, "Signal": [actor.hit]}
	for named: String in cases:
		expect(bide.save(cases[named]), PackedByteArray())
		expect_error("holds the " + named)
	var ring: Array = []
	ring.append(ring)
	expect(bide.save(ring), PackedByteArray())
	expect_error("holds itself")
	ring.clear()
	# The engine reports the ring too.
	places.of_gdscript.clear()


func test_a_bad_save_changes_nothing() -> void:
	var process: int = run("wait(1);")
	for bytes: PackedByteArray in [PackedByteArray(), bide.save().slice(0, 40)]:
		expect(bide.load(bytes), ERR_FILE_CORRUPT)
		expect_error("save error")
	expect(bide.is_running(process), true)


func test_errors_have_their_place() -> void:
	bide.folder = "res://scripts"
	bide.start("faulty")
	tick()
	expect_error("res://scripts/faulty.bide:2")
	expect(places.of_bide[-1], "res://scripts/faulty.bide:2")
	bide.folder = FOLDER
	write("broken", "\n\nx = ;")
	expect(bide.start("broken"), 0)
	expect_error("broken.bide:3")
	expect(places.of_bide[-1], "user://scripts/broken.bide:3")
	write("throws", "fn f() { return [][1]; }")
	bide.evaluate("throws", "f")
	expect_error("throws.bide:1")


func test_ends_come_with_the_tick() -> void:
	var ends: Array = []
	bide.process_ended.connect(func(ended: int, result: Variant) -> void: ends.append([ended, result]))
	write("sum", "fn sum(a, b) { return a + b; }")
	var process: int = bide.start_function("sum", "sum", [1, 2])
	expect(ends, [])
	tick()
	expect(ends, [[process, 3]])


func test_natives_may_call_back() -> void:
	write("inner", "fn twice(n) { return n * 2; }")
	bide.define("Twice", func(number: int) -> Variant: return bide.evaluate("inner", "twice", [number]))
	bide.define("Save", func() -> int: return bide.save().size())
	run("print(Twice(2), Save());")
	expect_output(["4 0"])
	expect_error("usage error")
	bide.line_shown.connect(func(_line: BideLine) -> void: output.append(str(bide.save().size() > 0)))
	run(': "Saved here.";')
	expect_output(["true"])


func test_calls_back_without_end_are_an_error() -> void:
	write("again", "fn again() { return Again(); }")
	bide.define("Again", func() -> Variant: return bide.evaluate("again", "again"))
	bide.evaluate("again", "again")
	expect_error("stack error")


func test_what_cannot_lock_leaves_nothing_open() -> void:
	write("asks", 'fn say() { : "No."; } fn walk(actor) { actor.walk("no"); }')
	bide.evaluate("asks", "say")
	expect_error("lock error")
	bide.evaluate("asks", "walk", [actor])
	expect_error("lock error")
	actor.arrived.emit()
	expect(lines, [])


func test_lines_of_branches_and_of_freed_speakers() -> void:
	var other: Actor = Actor.new()
	run('race { self: "A."; args: "B."; } self: "C.";', other)
	other.free()
	tick()
	TranslationServer.set_locale("de")
	expect([lines[0].is_open(), lines[1].is_open()], [true, true])
	lines[0].finish()
	tick()
	expect([lines[1].is_open(), lines[2].text], [false, "C."])
	actor.free()
	tick()
	expect(lines[2].is_open(), false)


func test_hot_reload() -> void:
	write("edited", 'while (true) { wait_ticks(1); print("old"); }')
	bide.start("edited")
	tick()
	write("edited", 'while (true) { wait_ticks(1); print("new"); }')
	await process_frame
	await process_frame
	tick()
	expect_output(["old", "new"])


func test_pause_and_time_scale() -> void:
	bide.ticking = Bide.Ticking.PHYSICS
	write("clock", "fn now() { return [ticks(), time()]; }")
	bide.evaluate("clock", "now")
	paused = true
	await physics_frame
	await physics_frame
	expect(bide.evaluate("clock", "now"), [0, 0])
	paused = false
	Engine.time_scale = 0.5
	await process_frame
	await physics_frame
	var before: Array = bide.evaluate("clock", "now")
	await physics_frame
	var after: Array = bide.evaluate("clock", "now")
	var seconds: float = after[1] - before[1]
	expect([after[0] - before[0], roundi(1 / seconds)], [1, 120])
	Engine.time_scale = 1
