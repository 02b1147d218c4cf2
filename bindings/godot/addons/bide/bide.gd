class_name Bide
extends Node
## Runs Bide scripts, which can be saved in the middle of any wait.
##
## The manual's docs/embedding/godot-reference.md has the details.

## A script says a line, or a load brings one back.
signal line_shown(line: BideLine)
## A script offers a choice, or a load brings one back.
signal menu_shown(menu: BideMenu)
## A process that you started, or that a load brought back, has finished, failed or been cancelled.
signal process_ended(process: int, result: Variant)
## A script calls `print`.
signal printed(text: String)
## A script or a method has an error.
signal failed(message: String)

enum Ticking { IDLE, PHYSICS, MANUAL }

const _Host := preload("host.gd")
const _HANDLERS: Array[String] = ["resume", "cancel", "skip"]
const _MILLISECONDS_BETWEEN_LOOKS: int = 500
const _TICKS_BETWEEN_SWEEPS: int = 64

## The script "intro" is intro.bide in it, and French is locale/fr.po.
@export_dir var folder: String = "res://":
	set(value):
		folder = value
		if _host:
			_host.sources.folder = value
## The language that the scripts are written in.
@export var source_language: String = "en"
## A save finds the nodes under this one by their paths. It is the parent unless you set it.
@export var world: Node
@export var ticking: Ticking = Ticking.IDLE
## In a debug build, moves running scripts onto edited files.
@export var hot_reload: bool = true

var _host: _Host
var _locale: String
var _ids: Dictionary[String, WeakRef] = {}
var _next_look: int = 0
var _ticks: int = 0
var _sweeps_again: bool = false


func _process(delta: float) -> void:
	if not _host:
		return
	if hot_reload and OS.is_debug_build() and Time.get_ticks_msec() >= _next_look:
		_next_look = Time.get_ticks_msec() + _MILLISECONDS_BETWEEN_LOOKS
		if _host.sources.has_edits():
			reload()
	if ticking == Ticking.IDLE:
		tick(delta)


func _physics_process(delta: float) -> void:
	if _host and ticking == Ticking.PHYSICS:
		tick(delta)


func _notification(what: int) -> void:
	if what == NOTIFICATION_TRANSLATION_CHANGED and _locale:
		_follow_language()


## Runs a script until it first locks, and gives its process, or 0. Freeing the owner cancels it.
@warning_ignore("shadowed_variable_base_class")
func start(script: String, owner: Object = null, args: Variant = null) -> int:
	return _told(_ready_vm().start(script, owner, args), 0)


## The same for a top-level function.
@warning_ignore("shadowed_variable_base_class")
func start_function(script: String, function: String, arguments: Array = [], owner: Object = null) -> int:
	return _told(_ready_vm().start_function(script, function, arguments, owner), 0)


## Calls a function that does not lock, and gives its result.
func evaluate(script: String, function: String, arguments: Array = []) -> Variant:
	return _told(_ready_vm().evaluate(script, function, arguments))


func is_running(process: int) -> bool:
	return _told(_vm().is_running(process), false)


func cancel(process: int) -> void:
	_told(_vm().cancel(process))


## Fast-forwards a process over its lines and waits, as far as a menu.
func skip(process: int) -> void:
	_told(_vm().skip(process))


func pause(process: int) -> void:
	_told(_vm().pause(process))


func resume(process: int) -> void:
	_told(_vm().resume(process))


## The lines and menus that have been shown and still wait, oldest first.
func open_prompts() -> Array[BidePrompt]:
	if not _host:
		return []
	var prompts: Array[BidePrompt] = _host.waits.prompts()
	# One whose signal is still to come would reach the caller twice.
	for item: Array in _host.news:
		if item[1] is BidePrompt:
			prompts.erase(item[1])
	return prompts


## Makes a native. One that awaits locks the script, and is called again after a load.
## [param handlers] may have a Callable for each of "resume", "cancel" and "skip".
@warning_ignore("shadowed_variable_base_class")
func define(name: String, function: Callable, handlers: Dictionary = {}) -> void:
	_vm()
	for key: Variant in handlers:
		if str(key) not in _HANDLERS or handlers[key] is not Callable:
			_fail("the handler '%s' of %s must be a Callable for one of %s" % [key, name, _HANDLERS])
			return
	if not function.is_valid():
		_fail("the Callable for %s is not valid" % name)
		return
	_host.define(name, function, handlers, _Host.Reflection.parameters_of(_Host.Reflection.method_of(function)))
	_tell()


@warning_ignore("shadowed_variable_base_class")
func set_global(name: String, value: Variant) -> void:
	_told(_vm().set_global(name, value))


@warning_ignore("shadowed_variable_base_class")
func get_global(name: String) -> Variant:
	return _told(_vm().get_global(name))


## Raises an event that is no signal, globally or on an object.
func raise(event: String, payload: Variant = null, object: Object = null) -> void:
	_told(_vm().raise(event, payload, object))


## Grants scripts a member, or all that the class declares.
func allow(type: String, member: String = "") -> void:
	_add_rule(type, member, true)


## Takes a member away, or all that the class declares. Call it before such an object reaches a script.
func deny(type: String, member: String = "") -> void:
	_add_rule(type, member, false)


## Names an object for saves. Before a load, give the same id to the object that takes its place.
func set_id(object: Object, id: String) -> void:
	_ids[id] = weakref(object)


## Makes an object gone for scripts, and lets go of a RefCounted.
func forget(object: Object) -> void:
	_told(_vm().forget(object))


## All scripts, and [param data], which may be anything that holds no object.
func save(data: Variant = null) -> PackedByteArray:
	var ids: Dictionary[int, String] = {}
	for id: String in _ids.keys():
		var named: Object = _ids[id].get_ref()
		if named:
			ids[named.get_instance_id()] = id
		else:
			_ids.erase(id)
	var keys: Dictionary = {}
	for object: Object in _vm().objects():
		var id: int = object.get_instance_id()
		if ids.has(id):
			keys[id] = ids[id]
		elif _is_in_world(object as Node):
			keys[id] = _world().get_path_to(object as Node)
	var encoded: PackedByteArray = var_to_bytes({"objects": keys, "data": data})
	var mistake: String = _unsavable_in(data) if encoded else "itself, or is nested too deep"
	if mistake:
		_fail("cannot save data that holds " + mistake)
		return PackedByteArray()
	return _told(_vm().save(encoded), PackedByteArray())


## The data that was given to [method save].
func saved_data(bytes: PackedByteArray) -> Variant:
	return _open(bytes).get("data")


## Puts the saved scripts in the place of those that run. Put the world back first.
func load(bytes: PackedByteArray) -> Error:
	var saved: Dictionary = _open(bytes)
	if saved.is_empty():
		return ERR_FILE_CORRUPT
	var old_ids: Array[int] = []
	var objects: Array[Object] = []
	for id: Variant in saved.objects:
		var object: Object = _find(saved.objects[id])
		if object and id is int:
			old_ids.append(id)
			objects.append(object)
	var report: Variant = _ready_vm().load(bytes, old_ids, objects)
	if report:
		_host.ends.clear()
		_warn_of(str(report))
		_host.waits.restart()
	_tell()
	return OK if report else FAILED


## Moves running scripts onto edited files.
func reload() -> Error:
	var report: Variant = _ready_vm().reload()
	if report:
		_host.waits.reword()
	_tell()
	return OK if report else FAILED


## Runs the scripts for one frame. Call it yourself only if [member ticking] is MANUAL.
func tick(seconds: float) -> void:
	_ticks += 1
	# Only the end of an object that scripts know is told at once.
	if _vm().tick(seconds) or _sweeps_again or _ticks % _TICKS_BETWEEN_SWEEPS == 0:
		_sweeps_again = _host.waits.sweep()
	_tell()
	for count: int in _host.ends.size():
		if _host.ends:
			var end: Array = _host.ends.pop_front()
			process_ended.emit(end[0], end[1])


func _vm() -> BideVm:
	if not _host:
		_host = _Host.new(source_language)
		_host.sources.folder = folder
	return _host.vm


## For what may compile a script.
func _ready_vm() -> BideVm:
	if not _locale:
		_vm()
		_host.define_dialogue()
		_follow_language()
	return _host.vm


func _follow_language() -> void:
	if _locale == TranslationServer.get_locale():
		return
	_locale = TranslationServer.get_locale()
	# A game with no catalogues would hear of a missing one on every foreign system.
	if _host.sources.has_catalogues():
		_host.vm.set_language(_locale.replace("_", "-"))
		_host.waits.reword()


func _told(result: Variant, if_failed: Variant = null) -> Variant:
	if _host.news:
		_tell()
	return if_failed if result == null else result


func _tell() -> void:
	while _host.news:
		var item: Array = _host.news.pop_front()
		var prompt: BidePrompt = item[1] if item[1] is BidePrompt else null
		match item[0]:
			&"printed":
				printed.emit(item[1])
			&"failed":
				failed.emit(item[1])
			&"closed":
				prompt.closed.emit()
			&"line_shown" when prompt.is_open():
				line_shown.emit(prompt)
			&"menu_shown" when prompt.is_open():
				menu_shown.emit(prompt)


func _fail(message: String) -> void:
	push_error("Bide: " + message)
	failed.emit(message)


func _add_rule(type: String, member: String, allows: bool) -> void:
	_vm()
	var mistake: String = _host.classes.add_rule(type, member, allows)
	if mistake:
		_fail(mistake)


func _world() -> Node:
	return world if world else get_parent()


func _is_in_world(node: Node) -> bool:
	return node and _world() and (node == _world() or _world().is_ancestor_of(node))


func _find(key: Variant) -> Object:
	if key is String:
		return _ids[key].get_ref() if _ids.has(key) else null
	if key is not NodePath or not _world():
		return null
	var path: NodePath = key
	var node: Node = _world().get_node_or_null(path)
	return node if _is_in_world(node) else null


## Names a value that Godot would encode as an id or as nothing, or gives "".
func _unsavable_in(data: Variant) -> String:
	var left: Array = [data]
	while left:
		var value: Variant = left.pop_back()
		if is_instance_valid(value) or typeof(value) in [TYPE_CALLABLE, TYPE_SIGNAL, TYPE_RID]:
			return "the %s %s" % [type_string(typeof(value)), value]
		if typeof(value) == TYPE_ARRAY:
			var items: Array = value
			left.append_array(items)
		elif typeof(value) == TYPE_DICTIONARY:
			var entries: Dictionary = value
			left.append_array([entries.keys(), entries.values()])
	return ""


## Empty if it fails.
func _open(bytes: PackedByteArray) -> Dictionary:
	var data: Variant = _told(_vm().host_data(bytes))
	if data == null:
		return {}
	var encoded: PackedByteArray = data
	var decoded: Variant = bytes_to_var(encoded) if encoded.size() >= 4 else null
	var saved: Dictionary = decoded if decoded is Dictionary else {}
	if saved.get("objects") is not Dictionary:
		_fail("this save was not made by a Bide node")
		return {}
	return saved


func _warn_of(json: String) -> void:
	var report: Dictionary = JSON.parse_string(json)
	for object: Dictionary in report.unmatched_objects:
		push_warning("Bide: a saved %s is gone, as no object has its path or its id" % object.class_name)
	for native: Dictionary in report.missing_natives:
		push_warning("Bide: the save uses the native %s, which is not defined" % native.name)
	for error: Dictionary in report.script_errors:
		push_warning("Bide: a script goes on as it was saved, because of\n%s" % error.text)
