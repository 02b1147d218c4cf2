extends SceneTree
## Prints the add-on's public names.


func _initialize() -> void:
	for entry: Dictionary in ProjectSettings.get_global_class_list():
		var script: GDScript = load(entry.path)
		var members: Array = script.get_script_method_list() + script.get_script_signal_list()
		members += script.get_script_property_list().filter(
			func(property: Dictionary) -> bool: return property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE)
		var names: Array = members.map(func(member: Dictionary) -> String: return member.name)
		var constants: Dictionary = script.get_script_constant_map()
		for name: String in constants:
			names.append(name)
			if constants[name] is Dictionary:
				# A scene holds an enum's number.
				for item: String in constants[name]:
					names.append("%s.%s = %s" % [name, item, constants[name][item]])
		print("> %s extends %s" % [entry["class"], entry.base])
		for name: String in names:
			if not name.begins_with("_") and not name.begins_with("@"):
				print("> %s.%s" % [entry["class"], name])
	quit()
