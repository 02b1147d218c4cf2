extends RefCounted
## The natives that scripts are locked in: completing, cancelling and skipping them, and taking them up after a load.

signal prompt_opened(prompt: BidePrompt)
## A prompt has been closed by something other than its answer.
signal prompt_dropped(prompt: BidePrompt)

const Classes := preload("classes.gd")

## For each function, its handlers, and itself under "call".
var functions: Dictionary[String, Dictionary] = {}

var _vm: BideVm
var _classes: Classes
var _by_ticket: Dictionary[int, Wait] = {}
var _by_process: Dictionary[int, Array] = {}


class Wait:
	signal ended(wait: Wait, result: Variant)

	var process: int
	var ticket: int
	var native: String
	## A method's begin with its object.
	var arguments: Array
	## The id of the object whose end means that no answer can come, or 0.
	var worker: int
	## Nothing else may hold the source of the signal.
	var source: Variant
	var prompt: BidePrompt

	func hear(...values: Array) -> void:
		ended.emit(self, values if values.size() > 1 else values.pop_back())


func _init(vm: BideVm, classes: Classes) -> void:
	_vm = vm
	_classes = classes


## `result` is what the native gave: a Signal, or the state of a function that awaits.
func add(process: int, ticket: int, native: String, arguments: Array, result: Variant) -> void:
	var wait: Wait = _make(process, ticket, native, arguments)
	var end: Signal = result if result is Signal else result.completed
	var worker: Object = end.get_object() if result is Signal else _handler(wait, "call").get_object()
	wait.source = end.get_object()
	if not wait.source or (not functions.has(native) and not is_instance_valid(arguments[0])):
		_vm.fail(ticket, "%s cannot end, as its object has been freed" % native)
		return
	wait.worker = worker.get_instance_id() if worker else 0
	wait.ended.connect(_complete)
	end.connect(wait.hear, CONNECT_ONE_SHOT)
	_by_ticket[ticket] = wait
	var of_process: Array = _by_process.get_or_add(process, [])
	of_process.append(wait)
	wait.prompt = wait.source as BidePrompt
	if wait.prompt:
		prompt_opened.emit(wait.prompt)


## Ends a wait of that process that the VM has just taken off its lock, and gives what the handler gives.
func interrupt(process: int, handler: String) -> Variant:
	for wait: Wait in _by_process.get(process, []):
		if not _vm.is_pending(wait.ticket):
			return _drop(wait, handler)
	return null


## For after objects have gone. The VM calls no handler for a wait with a gone argument, so this gives whether one is left.
func sweep() -> bool:
	var has_gone_argument: bool = false
	for wait: Wait in _by_ticket.values():
		if not _vm.is_pending(wait.ticket):
			_drop(wait, "cancel")
		elif wait.worker and not is_instance_id_valid(wait.worker):
			_vm.fail(wait.ticket, "%s cannot end, as its object has been freed" % wait.native)
			_drop(wait, "cancel")
		elif wait.arguments.any(_is_freed):
			has_gone_argument = true
	return has_gone_argument


func prompts() -> Array[BidePrompt]:
	var open: Array[BidePrompt] = []
	for wait: Wait in _by_ticket.values():
		if wait.prompt and wait.prompt.is_open():
			open.append(wait.prompt)
	return open


func reword() -> void:
	for lock: Array in _pending():
		var wait: Wait = _by_ticket.get(lock[1])
		var arguments: Array = lock[3]
		if wait and wait.prompt:
			wait.prompt._reword(arguments)


## For after a load.
func restart() -> void:
	var old: Array[Wait] = _by_ticket.values()
	# A cancel handler may end another's function, whose result must not reach the loaded script.
	_by_ticket.clear()
	_by_process.clear()
	var locks: Array = _pending()
	# Tickets are numbered as the waits begin, so lines come back in the order that they were said.
	locks.sort_custom(func(first: Array, second: Array) -> bool: return first[1] < second[1])
	for wait: Wait in old:
		_stop(wait, "cancel")
	for lock: Array in locks:
		_resume.callv(lock)


func _pending() -> Array:
	var say: Dictionary = functions.get("Say", {})
	var locks: Variant = _vm.pending("Say" if say.has("keeps_texts") else "")
	return locks if locks else []


func _resume(process: int, ticket: int, native: String, arguments: Array) -> void:
	if not _vm.is_pending(ticket):
		return
	var wait: Wait = _make(process, ticket, native, arguments)
	var given: Variant = _invoke(wait, "resume" if _handler(wait, "resume").is_valid() else "call")
	if not given:
		_vm.fail(ticket, "%s cannot go on after the load" % native)
	elif _is_waiting(given[0]):
		add(process, ticket, native, arguments, given[0])
	else:
		_vm.complete(ticket, given[0])


func _is_freed(value: Variant) -> bool:
	return typeof(value) == TYPE_OBJECT and not is_instance_valid(value)


func _is_waiting(result: Variant) -> bool:
	if not is_instance_valid(result):
		return result is Signal
	var object: Object = result
	return object.get_class() == "GDScriptFunctionState"


func _make(process: int, ticket: int, native: String, arguments: Array) -> Wait:
	var wait: Wait = Wait.new()
	wait.process = process
	wait.ticket = ticket
	wait.native = native
	wait.arguments = arguments
	return wait


func _complete(wait: Wait, result: Variant) -> void:
	if _remove(wait):
		_vm.complete(wait.ticket, result)


func _drop(wait: Wait, handler: String) -> Variant:
	return _stop(wait, handler) if _remove(wait) else null


func _remove(wait: Wait) -> bool:
	if _by_ticket.get(wait.ticket) != wait:
		return false
	_by_ticket.erase(wait.ticket)
	_by_process[wait.process].erase(wait)
	if _by_process[wait.process].is_empty():
		_by_process.erase(wait.process)
	return true


func _stop(wait: Wait, handler: String) -> Variant:
	if wait.prompt:
		wait.prompt._is_open = false
		prompt_dropped.emit(wait.prompt)
	var given: Variant = _invoke(wait, handler)
	return given[0] if given else null


## Gives the result in an Array, or null if there is no such handler or it cannot be called.
func _invoke(wait: Wait, handler: String) -> Variant:
	var callable: Callable = _handler(wait, handler)
	if not callable.is_valid():
		return null
	var arguments: Array = wait.arguments.slice(0 if functions.has(wait.native) else 1)
	for index: int in arguments.size():
		if _is_freed(arguments[index]):
			arguments[index] = null
	return _vm.invoke(callable, arguments)


func _handler(wait: Wait, handler: String) -> Callable:
	if functions.has(wait.native):
		return functions[wait.native].get(handler, Callable())
	if wait.arguments.is_empty() or not is_instance_valid(wait.arguments[0]):
		return Callable()
	var object: Object = wait.arguments[0]
	var method: String = wait.native.get_slice(".", 1)
	# A save may name any native, and only a method that scripts may call is taken up.
	if not _classes.has_method_for(object, method):
		return Callable()
	return Callable(object, method if handler == "call" else "_%s_%s" % [handler, method])
