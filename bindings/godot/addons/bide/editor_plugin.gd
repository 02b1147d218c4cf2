@tool
extends EditorPlugin
## Puts every script and catalogue into an export. The extension attaches this, so nobody has to enable it.

var _exporter: Exporter = Exporter.new()


func _enter_tree() -> void:
	add_export_plugin(_exporter)


func _exit_tree() -> void:
	remove_export_plugin(_exporter)


class Exporter:
	extends EditorExportPlugin

	func _get_name() -> String:
		return "Bide"

	func _export_begin(_features: PackedStringArray, _is_debug: bool, _path: String, _flags: int) -> void:
		_add_folder("res://")

	# It is in the pack already.
	func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
		if _is_source(path):
			skip()

	func _is_source(path: String) -> bool:
		return path.ends_with(".bide") or (path.ends_with(".po") and path.get_base_dir().get_file() == "locale")

	func _add_folder(folder: String) -> void:
		if FileAccess.file_exists(folder.path_join(".gdignore")):
			return
		for file: String in DirAccess.get_files_at(folder):
			var path: String = folder.path_join(file)
			if _is_source(path):
				add_file(path, FileAccess.get_file_as_bytes(path), false)
		for child: String in DirAccess.get_directories_at(folder):
			_add_folder(folder.path_join(child))
