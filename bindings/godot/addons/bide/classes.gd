extends RefCounted
## Defines each class in the VM as its first object reaches a script, and connects that object's signals.

const Policy := preload("policy.gd")
const Reflection := preload("reflection.gd")

var _vm: BideVm
var _policy: Policy = Policy.new()
var _bound: Dictionary[Variant, Bound] = {}


class Bound:
	var handle: int
	var name: String
	var base: Bound
	var defined: Dictionary[String, bool] = {}
	var signals: Array[String] = []


func _init(vm: BideVm) -> void:
	_vm = vm


## Gives the handle of its class.
func meet(object: Object) -> int:
	var bound: Bound = _bind(Reflection.type_of(object))
	var own: Bound = bound
	while bound:
		for name: String in bound.signals:
			if not object.is_connected(name, _vm.signalled):
				object.connect(name, _vm.signalled.bind(object.get_instance_id(), name))
		bound = bound.base
	return own.handle


func part_with(object: Object) -> void:
	for entry: Dictionary in object.get_signal_list():
		var name: String = entry.name
		if object.is_connected(name, _vm.signalled):
			object.disconnect(name, _vm.signalled)


func has_method_for(object: Object, method: String) -> bool:
	var bound: Bound = _bind(Reflection.type_of(object))
	while bound and not bound.defined.has(method):
		bound = bound.base
	return bound != null


## Gives what is wrong with the rule, or "".
func add_rule(type_name: String, member: String, allows: bool) -> String:
	var type: Variant = Reflection.find_type(type_name)
	if not type:
		return "there is no class or script '%s'" % type_name
	if member and not Reflection.members_of(type).has(member):
		return "%s does not itself declare '%s'; name the class that does" % [type_name, member]
	if not allows and _bound.has(type):
		return "it is too late to deny anything of %s, since one has reached a script" % type_name
	var rules: Dictionary[Array, bool] = _policy.allowed if allows else _policy.denied
	rules[[type, member]] = true
	if _bound.has(type):
		_define_members(type, _bound[type])
		for object: Object in _vm.objects():
			meet(object)
	return ""


func _bind(type: Variant) -> Bound:
	if not type:
		return null
	if _bound.has(type):
		return _bound[type]
	var bound: Bound = Bound.new()
	bound.base = _bind(Reflection.base_of(type))
	bound.name = Reflection.name_of(type)
	while true:
		bound.handle = _vm.define_class(bound.name, bound.base.handle if bound.base else 0)
		if bound.handle:
			break
		bound.name += "_"
	_bound[type] = bound
	_define_members(type, bound)
	return bound


func _define_members(type: Variant, bound: Bound) -> void:
	var members: Dictionary[String, Reflection.Member] = Reflection.members_of(type)
	for member: Reflection.Member in members.values():
		if bound.defined.has(member.name) or not _policy.allows(type, member):
			continue
		bound.defined[member.name] = true
		match member.kind:
			Reflection.Kind.METHOD:
				var can_skip: bool = members.has("_skip_" + member.name)
				_vm.define_method(bound.handle, bound.name, member.name, Reflection.parameters_of(member.info), can_skip)
			Reflection.Kind.PROPERTY:
				_vm.define_property(bound.handle, bound.name, member.name, Reflection.notation_of(member.info))
			Reflection.Kind.SIGNAL:
				bound.signals.append(member.name)
