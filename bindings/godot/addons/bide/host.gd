extends RefCounted
## A VM, and all that the extension calls back. It only queues signals, so that no handler runs in the middle of a script.

const Classes := preload("classes.gd")
const Reflection := preload("reflection.gd")
const Sources := preload("sources.gd")
const Waits := preload("waits.gd")

var vm: BideVm = BideVm.new()
var classes: Classes = Classes.new(vm)
var waits: Waits = Waits.new(vm, classes)
var sources: Sources = Sources.new()
## Each is the name of a signal of the node's, or "closed", and its argument.
var news: Array[Array] = []
## Each is a process and its result.
var ends: Array[Array] = []

# A Signal does not keep its object alive until the wait has it.
var _newest: BidePrompt


func _init(source_language: String) -> void:
	vm.open(self, source_language, randi())
	waits.prompt_opened.connect(_opened)
	waits.prompt_dropped.connect(_dropped)


func define(name: String, function: Callable, handlers: Dictionary, parameters: String) -> void:
	if vm.define_function(name, function, parameters, handlers.has("skip"), handlers.has("keeps_texts")):
		waits.functions[name] = handlers.merged({"call": function})


## Unless the game has its own.
func define_dialogue() -> void:
	if not waits.functions.has("Say"):
		define("Say", _say, {"skip": Callable(), "keeps_texts": true}, "speaker: Any, text: Text | String")
	if not waits.functions.has("Choose"):
		define("Choose", _choose, {}, "options: List")


func meet(object: Object) -> int:
	return classes.meet(object)


func part_with(object: Object) -> void:
	classes.part_with(object)


func find_source(name: String) -> Variant:
	return sources.find(name)


func wait(process: int, ticket: int, native: String, arguments: Array, result: Variant) -> void:
	waits.add(process, ticket, native, arguments, result)


func cancelled(process: int) -> void:
	waits.interrupt(process, "cancel")


func skipped(process: int) -> Variant:
	return waits.interrupt(process, "skip")


func typed_property(object: Object, name: String, value: Variant) -> Variant:
	return Reflection.typed(value, Reflection.property_of(object, name))


func typed_argument(target: Variant, method: StringName, index: int, value: Variant) -> Variant:
	var callable: Callable = target if target is Callable else Callable.create(target, method)
	var parameters: Array = Reflection.method_of(callable).get("args", [])
	var parameter: Dictionary = parameters[index] if index < parameters.size() else {}
	return Reflection.typed(value, parameter)


func heard_print(text: String) -> void:
	print(text)
	news.append([&"printed", text])


func heard_error(text: String) -> void:
	news.append([&"failed", text])


func heard_end(process: int, result: Variant) -> void:
	ends.append([process, result])


func _opened(prompt: BidePrompt) -> void:
	news.append([&"line_shown" if prompt is BideLine else &"menu_shown", prompt])


func _dropped(prompt: BidePrompt) -> void:
	news.append([&"closed", prompt])


func _say(...arguments: Array) -> Signal:
	return _ask(BideLine.new(), arguments)


func _choose(...arguments: Array) -> Signal:
	return _ask(BideMenu.new(), arguments)


func _ask(prompt: BidePrompt, arguments: Array) -> Signal:
	_newest = prompt
	prompt._read(arguments)
	return prompt._answered
