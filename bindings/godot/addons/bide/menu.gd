class_name BideMenu
extends BidePrompt
## The options of a script's `choose`. The script waits for [method choose].

## In the current language.
var options: PackedStringArray


## Answers with a position in [member options].
func choose(index: int) -> void:
	if index < 0 or index >= options.size():
		push_error("There is no option %d in a menu of %d." % [index, options.size()])
		return
	_answer(index)


func _read(arguments: Array) -> bool:
	var before: PackedStringArray = options
	var offered: Array = arguments[0]
	options = PackedStringArray(offered)
	return before != options
