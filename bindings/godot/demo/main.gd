extends Node2D
## Starts the story, and saves and loads it with the world.

@export var save_path := "user://night_gate.save"

var _story := 0

@onready var _bide: Bide = $Bide
@onready var _notice: Label = $Notice


func _ready() -> void:
	for node: Node in get_tree().get_nodes_in_group(&"saved"):
		_bide.set_global(node.name.to_lower(), node)
	_bide.start("patrol", $Sentry)
	_story = _bide.start("arrival")


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	match (event as InputEventKey).keycode:
		KEY_S:
			_report("Saved.", "Not saved", save_game())
		KEY_L:
			_report("Loaded.", "Not loaded", load_game())
		KEY_F:
			TranslationServer.set_locale("en" if TranslationServer.get_locale().begins_with("fr") else "fr")
		KEY_ESCAPE:
			if _bide.is_running(_story):
				_bide.skip(_story)
		KEY_R:
			get_tree().reload_current_scene()


func save_game() -> Error:
	var bytes := _bide.save(_describe_world())
	if bytes.is_empty():
		return FAILED
	# The last save is replaced only by a whole one.
	var file := FileAccess.open(save_path + ".new", FileAccess.WRITE)
	if file == null or not file.store_buffer(bytes):
		return ERR_FILE_CANT_WRITE
	file.close()
	return DirAccess.rename_absolute(save_path + ".new", save_path)


func load_game() -> Error:
	if not FileAccess.file_exists(save_path):
		return ERR_FILE_NOT_FOUND
	var bytes := FileAccess.get_file_as_bytes(save_path)
	var saved: Variant = _bide.saved_data(bytes)
	if saved is not Dictionary:
		return ERR_FILE_CORRUPT
	# The world comes first, since the load calls the natives that were waiting.
	var before := _describe_world()
	_restore_world(saved)
	var error := _bide.load(bytes)
	if error != OK:
		_restore_world(before)
	return error


func _describe_world() -> Dictionary:
	var nodes := {}
	for node: Node in get_tree().get_nodes_in_group(&"saved"):
		var values := {}
		for property: String in node.get(&"SAVED"):
			values[property] = node.get(property)
		nodes[node.name] = values
	return {"story": _story, "nodes": nodes}


func _restore_world(world: Dictionary) -> void:
	_story = world["story"]
	for node: Node in get_tree().get_nodes_in_group(&"saved"):
		for property: String in node.get(&"SAVED"):
			node.set(property, world["nodes"][node.name][property])


func _report(success: String, failure: String, error: Error) -> void:
	_notice.text = success if error == OK else "%s: %s." % [failure, error_string(error).to_lower()]
	_notice.self_modulate.a = 1.0
	create_tween().tween_property(_notice, "self_modulate:a", 0.0, 0.5).set_delay(1.5)
