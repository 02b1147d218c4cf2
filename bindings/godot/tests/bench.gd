extends SceneTree
## Times a call each way beside the engine's own. Each figure is the best of its rounds, which take turns.

const CALLS: int = 2_000
const ROUNDS: int = 200


class Adder:
	extends Node

	func add(left: int, right: int) -> int:
		return left + right


func _initialize() -> void:
	var adder: Adder = Adder.new()
	var bide: Bide = Bide.new()
	bide.folder = "res://scripts"
	bide.define("Add", adder.add)
	var gdscript: Callable = func() -> int:
		var sum: int = 0
		for count: int in CALLS:
			sum = adder.add(sum, 1)
		return sum
	var into_bide: Callable = func() -> int:
		var sum: int = 0
		for count: int in CALLS:
			sum = bide.evaluate("bench", "add", [sum, 1])
		return sum
	var cases: Dictionary[String, Callable] = {
		"GDScript to GDScript": gdscript,
		"Bide to a GDScript method": bide.evaluate.bind("bench", "call_method", [adder, CALLS]),
		"Bide to a Callable": bide.evaluate.bind("bench", "call_native", [CALLS]),
		"GDScript to Bide": into_bide,
	}
	var best: Dictionary[String, float] = {}
	for turn: int in ROUNDS:
		for name: String in cases:
			var begun: int = Time.get_ticks_usec()
			var sum: int = cases[name].call()
			var nanoseconds: float = (Time.get_ticks_usec() - begun) * 1000.0 / CALLS
			assert(sum == CALLS)
			best[name] = minf(best[name], nanoseconds) if turn else nanoseconds
	for name: String in cases:
		print("%-28s %6.0f ns %6.2f" % [name, best[name], best[name] / best["GDScript to GDScript"]])
	bide.free()
	adder.free()
	quit()
