extends RefCounted
## Reads Godot's classes. A type is the name of an engine class, or a Script.

enum Kind { METHOD, PROPERTY, SIGNAL }

## In the notation of Bide's parameters. The engine checks the rest.
const NOTATION: Dictionary[int, String] = {
	TYPE_INT: "Int64", TYPE_FLOAT: "Number", TYPE_BOOL: "Bool",
	TYPE_STRING: "String | Text", TYPE_STRING_NAME: "String | Text", TYPE_NODE_PATH: "String",
	TYPE_VECTOR2: "Vec2", TYPE_VECTOR2I: "Vec2", TYPE_VECTOR3: "Vec3", TYPE_VECTOR3I: "Vec3",
}


class Member:
	var kind: Kind
	var name: String
	var info: Dictionary

	func _init(its_kind: Kind, its_info: Dictionary) -> void:
		kind = its_kind
		name = its_info.name
		info = its_info


static func type_of(object: Object) -> Variant:
	return object.get_script() if object.get_script() else object.get_class()


## By an engine class's name, a `class_name` or a path. Null if there is none.
static func find_type(name: String) -> Variant:
	if ClassDB.class_exists(name):
		return name
	for entry: Dictionary in ProjectSettings.get_global_class_list():
		if entry["class"] == name:
			return load(str(entry.path))
	return load(name) as Script if name.begins_with("res://") and ResourceLoader.exists(name) else null


## It is "" for Object.
static func base_of(type: Variant) -> Variant:
	if type is not Script:
		return str(ClassDB.get_parent_class(str(type)))
	var script: Script = type
	if script.get_base_script():
		return script.get_base_script()
	return str(script.get_instance_base_type())


## Saves hold it, so it is the same in every run.
static func name_of(type: Variant) -> String:
	if type is not Script:
		return type
	var script: Script = type
	var name: String = script.get_global_name()
	if not name:
		name = script.resource_path.trim_prefix("res://").get_basename()
	if not name:
		name = "Inner%d" % str(members_of(script).keys()).hash()
	return RegEx.create_from_string("^(?=\\d)|[^A-Za-z0-9]").sub(name, "_", true)


## The node and its parts would let a script change its own rules.
static func is_of_add_on(script: Script) -> bool:
	return script.resource_path.begins_with("res://addons/bide/")


## Those that the type declares itself.
static func members_of(type: Variant) -> Dictionary[String, Member]:
	if type is not Script:
		var name: String = type
		return _gather(
			ClassDB.class_get_method_list(name, true),
			ClassDB.class_get_property_list(name, true),
			ClassDB.class_get_signal_list(name, true)
		)
	var script: Script = type
	var members: Dictionary[String, Member] = _all_of(script)
	if script.get_base_script():
		for name: String in _all_of(script.get_base_script()):
			members.erase(name)
	# A call by that name would reach the engine's method too.
	for name: String in members.keys():
		if members[name].kind == Kind.METHOD and ClassDB.class_has_method(&"Object", name):
			members.erase(name)
	return members


static func notation_of(value: Dictionary) -> String:
	return NOTATION.get(value.type, "Any")


## The engine counts and checks the arguments that have defaults.
static func parameters_of(method: Dictionary) -> String:
	var parameters: Array = method.get("args", [])
	var defaults: Array = method.get("default_args", [])
	var written: PackedStringArray = []
	for parameter: Dictionary in parameters.slice(0, maxi(0, parameters.size() - defaults.size())):
		written.append(notation_of(parameter))
	written.append("...")
	return ", ".join(written)


## Empty for a lambda, and for a Callable with bound arguments.
static func method_of(callable: Callable) -> Dictionary:
	if not callable.is_standard() or not callable.is_valid():
		return {}
	return _named(callable.get_object().get_method_list(), callable.get_method())


static func property_of(object: Object, name: String) -> Dictionary:
	return _named(object.get_property_list(), name)


## A copy of a container with the element types that a parameter or a property has, or null if it does not fit.
static func typed(value: Variant, wanted: Dictionary) -> Variant:
	if wanted.get("type") != typeof(value):
		return null
	var names: PackedStringArray = str(wanted.hint_string).split(";")
	if value is Array and wanted.hint == PROPERTY_HINT_ARRAY_TYPE:
		var plain: Array = value
		var item: Element = Element.new(names[0])
		if plain.all(item.takes):
			return Array(plain, item.type, item.engine_class, item.script_class)
	if value is Dictionary and wanted.hint == PROPERTY_HINT_DICTIONARY_TYPE:
		var plain: Dictionary = value
		var key: Element = Element.new(names[0])
		var item: Element = Element.new(names[1])
		if plain.keys().all(key.takes) and plain.values().all(item.takes):
			return Dictionary(
				plain, key.type, key.engine_class, key.script_class, item.type, item.engine_class, item.script_class
			)
	return null


static func _named(list: Array[Dictionary], name: String) -> Dictionary:
	for entry: Dictionary in list:
		if entry.name == name:
			return entry
	return {}


static func _all_of(script: Script) -> Dictionary[String, Member]:
	return _gather(script.get_script_method_list(), script.get_script_property_list(), script.get_script_signal_list())


static func _gather(methods: Array, properties: Array, signals: Array) -> Dictionary[String, Member]:
	const HEADINGS: int = PROPERTY_USAGE_CATEGORY | PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP
	var members: Dictionary[String, Member] = {}
	var lists: Array[Array] = [methods, properties, signals]
	for kind: Kind in Kind.values():
		for info: Dictionary in lists[kind]:
			var member: Member = Member.new(kind, info)
			if member.name.is_valid_ascii_identifier() and not info.get("usage", 0) & HEADINGS:
				members[member.name] = member
	return members


## The type of a typed container's items.
class Element:
	const Reflection := preload("reflection.gd")
	const WIDENED: Dictionary[int, int] = {
		TYPE_FLOAT: TYPE_INT, TYPE_STRING_NAME: TYPE_STRING, TYPE_VECTOR2I: TYPE_VECTOR2, TYPE_VECTOR3I: TYPE_VECTOR3,
	}

	var type: int = TYPE_NIL
	var engine_class: StringName
	var script_class: Script

	func _init(name: String) -> void:
		var found: Variant = Reflection.find_type(name)
		if found:
			type = TYPE_OBJECT
			script_class = found if found is Script else null
			engine_class = script_class.get_instance_base_type() if script_class else StringName(name)
			return
		for each: int in TYPE_MAX:
			if type_string(each) == name:
				type = each

	func takes(value: Variant) -> bool:
		if type != TYPE_OBJECT:
			return type == TYPE_NIL or typeof(value) == type or typeof(value) == WIDENED.get(type, type)
		if value is not Object:
			return value == null
		var object: Object = value
		return is_instance_of(object, script_class) if script_class else object.is_class(engine_class)
