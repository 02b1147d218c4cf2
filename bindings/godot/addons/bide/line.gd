class_name BideLine
extends BidePrompt
## A line that a script says. The script waits for [method finish].

## An object, a String, or null for the narrator.
var speaker: Variant
## In the current language.
var text: String
var id: String
var tags: PackedStringArray


## Lets the script go on.
func finish() -> void:
	_answer(null)


# A Text comes as its words, its id and its tags.
func _read(arguments: Array) -> bool:
	var before: Array = [speaker, text]
	speaker = arguments[0][0] if arguments[0] is Array and arguments[0] else arguments[0]
	var said: Array = arguments[1] if arguments[1] is Array else [arguments[1], "", []]
	text = said[0]
	id = said[1] if said[1] else ""
	tags = said[2]
	return before != [speaker, text]
