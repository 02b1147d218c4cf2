extends SceneTree
## Plays a project's main scene with the keyboard, and prints what a player would see.
##
## After `--`: `save FRAME` presses S at that frame and quits. `load FRAME` presses L and plays on, as from that frame.
## `skip FRAME` presses Esc there, and `french FRAME` presses F.

const _KEYS: Dictionary[String, Key] = {"save": KEY_S, "skip": KEY_ESCAPE, "french": KEY_F}
## The player answers on a beat, so that a run that is loaded keeps time with an unbroken one.
const _BEAT := 100
const _LAST_FRAME := 1500
## A load comes after the new game has begun, as it does for a player.
const _FRAMES_BEFORE_LOAD := 30

var _action := ""
var _action_frame := -1
var _frame := 0
var _box: BideDialogueBox


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	if not arguments.is_empty():
		_action = arguments[0]
		_action_frame = int(arguments[1])
	TranslationServer.set_locale("en")
	root.size = Vector2i(960, 540)
	var scene: PackedScene = load(ProjectSettings.get_setting("application/run/main_scene"))
	root.add_child(scene.instantiate())
	_play.call_deferred()


func _play() -> void:
	_box = root.find_children("*", "BideDialogueBox", true, false)[0]
	if _action == "load":
		for frame: int in _FRAMES_BEFORE_LOAD:
			await process_frame
		_press(KEY_L)
		_frame = _action_frame
	else:
		await process_frame
	while _frame <= _LAST_FRAME:
		if _frame == _action_frame and _action in _KEYS:
			_press(_KEYS[_action])
			if _action == "save":
				break
		if _frame % _BEAT == 0:
			_look_and_answer()
		await process_frame
		_frame += 1
	quit()


func _look_and_answer() -> void:
	var places: PackedStringArray = []
	for node: Node2D in root.find_children("*", "Node2D", true, false):
		if node.has_method(&"walk_to"):
			places.append("%s %.1f,%.1f" % [node.name, node.position.x, node.position.y])
	print("seen: frame %d, %s" % [_frame, ", ".join(places)])
	if not _box.is_open():
		return
	var words: PackedStringArray = []
	for control: Control in _box.find_children("*", "Control", true, false):
		if control.is_visible_in_tree() and (control is Label or control is Button):
			words.append(control.get(&"text"))
	print("seen: ", " | ".join(words))
	if _box.is_revealing():
		_press(KEY_ENTER)
	_press(KEY_ENTER)


func _press(key: Key) -> void:
	for pressed: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = key
		event.pressed = pressed
		root.push_input(event)
