extends SceneTree
## A game on the first add-on. With `-- write` it makes game.save, and otherwise it loads that and prints what follows.

var bide: Bide = Bide.new()
var guard: Guard = Guard.new()
var purse: Purse = Purse.new()


class Guard:
	extends Node

	signal stepped

	var x: int = 0

	func walk(target: int) -> int:
		while x < target:
			await stepped
			x += 1
		return x


class Purse:
	var coins: int = 2


func _initialize() -> void:
	play.call_deferred()


func show(items: Array) -> void:
	print("> ", " ".join(items.map(func(item: Variant) -> String: return str(item))))


func tick(count: int) -> void:
	for each: int in count:
		guard.stepped.emit()
		bide.tick(0.25)


func hold(_who: Object) -> String:
	await guard.renamed
	return "in full"


func play() -> void:
	var world: Node = Node.new()
	root.add_child(world)
	guard.name = "Guard"
	world.add_child(guard)
	bide.folder = "res://scripts"
	bide.source_language = "en"
	bide.world = world
	bide.ticking = Bide.Ticking.MANUAL
	bide.hot_reload = false
	root.add_child(bide)
	bide.define("Twice", func(step: Vector2) -> Vector2: return step * 2)
	bide.define("Hold", hold, {
		"cancel": func(_who: Object) -> void: show(["cancelled"]),
		"skip": func(_who: Object) -> String: return "cut short",
		"resume": hold,
	})
	bide.failed.connect(func(_message: String) -> void: show(["failed"]))
	bide.allow("Node", "get_child_count")
	bide.deny("Node2D", "position")
	bide.set_id(purse, "purse")
	if "write" in OS.get_cmdline_user_args():
		write()
	else:
		go_on()
	quit()


func write() -> void:
	bide.set_global("toll", 5)
	bide.set_global("purse", purse)
	var scene: int = bide.start("gate", guard, {"name": "Mira"})
	tick(1)
	FileAccess.open("res://game.save", FileAccess.WRITE).store_buffer(bide.save({"x": guard.x, "scene": scene}))


func go_on() -> void:
	TranslationServer.set_locale("fr")
	bide.printed.connect(func(text: String) -> void: show([text]))
	bide.line_shown.connect(func(line: BideLine) -> void: show([line.speaker == guard, line.text, line.id, line.tags[0]]))
	bide.menu_shown.connect(func(menu: BideMenu) -> void: show(Array(menu.options)))
	var bytes: PackedByteArray = FileAccess.get_file_as_bytes("res://game.save")
	var data: Dictionary = bide.saved_data(bytes)
	bide.process_ended.connect(func(process: int, result: Variant) -> void:
		if process == data.scene:
			show(["ended", result[0] == Vector2(2, 4), result[1]]))
	guard.x = data.x
	show([bide.load(bytes) == OK, bide.is_running(data.scene), bide.get_global("purse") == purse])
	bide.raise("Bell", "ding")
	tick(3)
	for prompt: BidePrompt in bide.open_prompts():
		prompt.closed.connect(func() -> void: show(["closed"]))
		if prompt is BideLine:
			prompt.finish()
		else:
			prompt.choose(0)
		show([prompt.is_open()])
	tick(1)

	show([bide.evaluate("tools", "add", [1, 2]), bide.evaluate("tools", "quest").stage, bide.reload() == OK])
	bide.cancel(bide.start_function("tools", "hold", [guard], guard))
	var held: int = bide.start_function("tools", "hold", [purse])
	bide.pause(held)
	bide.skip(held)
	tick(1)
	show(["paused", bide.is_running(held)])
	bide.resume(held)
	tick(1)
	bide.forget(purse)
	show([bide.get_global("purse") == null])
	bide.evaluate("tools", "fail")

	var box: BideDialogueBox = BideDialogueBox.new()
	box.bide = bide
	box.letters_per_second = 1
	root.add_child(box)
	bide.start("gate", guard, {"name": "Bo"})
	show([box.is_open(), box.is_revealing()])
	box.advance()
	show([box.is_revealing()])
