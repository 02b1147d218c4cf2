class_name BidePrompt
extends RefCounted
## What a script shows and then waits on: a [BideLine] or a [BideMenu].

## The language has changed the words.
signal changed
## It has been answered, skipped, cancelled or dropped by a load.
signal closed
@warning_ignore("unused_signal")
signal _answered(answer: Variant)

var _is_open: bool = true


func is_open() -> bool:
	return _is_open


## Takes the arguments of the native, and gives whether the words are new.
func _read(_arguments: Array) -> bool:
	return false


func _reword(arguments: Array) -> void:
	if _read(arguments):
		changed.emit()


func _answer(answer: Variant) -> void:
	if _is_open:
		_is_open = false
		_answered.emit(answer)
		closed.emit()
