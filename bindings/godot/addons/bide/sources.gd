extends RefCounted
## Reads scripts and catalogues, and notices when one is edited.

var folder: String = "res://"

var _hashes: Dictionary[String, String] = {}
var _times: Dictionary[String, int] = {}


## Gives the path and the bytes, or else the reason as a String. The VM has refused any name that leaves the folder.
func find(name: String) -> Variant:
	var path: String = folder.path_join(name if name.ends_with(".po") else name + ".bide")
	if OS.is_debug_build() and not _hashes.has(path):
		_has_changed(path)
	if not FileAccess.file_exists(path):
		return "there is no %s" % path
	return [path, FileAccess.get_file_as_bytes(path)]


func has_catalogues() -> bool:
	return DirAccess.dir_exists_absolute(folder.path_join("locale"))


func has_edits() -> bool:
	return not _hashes.keys().filter(_has_changed).is_empty()


func _has_changed(path: String) -> bool:
	var time: int = FileAccess.get_modified_time(path) if FileAccess.file_exists(path) else -1
	if _times.get(path) == time:
		return false
	# The time is in seconds, so a file that is this new may change again and keep it.
	if Time.get_unix_time_from_system() - time > 2:
		_times[path] = time
	var before: String = _hashes.get(path, "")
	_hashes[path] = FileAccess.get_md5(path) if time >= 0 else ""
	return _hashes[path] != before
