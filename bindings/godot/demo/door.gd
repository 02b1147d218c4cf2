extends Node2D
## A portcullis in an arch. A script calls open(), and locks on the signal.

signal opened

const SAVED: Array[String] = ["_is_opening", "_raised"]
const _SECONDS := 2.0
const _RADIUS := 42.0
const _POST := 66.0

var _is_opening := false
var _raised := 0.0


func open() -> void:
	_is_opening = true


func _process(delta: float) -> void:
	queue_redraw()
	if _is_opening:
		_raised = move_toward(_raised, 1.0, delta / _SECONDS)
		if _raised == 1.0:
			_is_opening = false
			opened.emit()


func _draw() -> void:
	_draw_arch(_RADIUS + 9.0, Color("59587e"))
	_draw_arch(_RADIUS, Color("c98a4b").lerp(Color("ffd98e"), _raised))
	var spill: PackedVector2Array = [Vector2(-_RADIUS, 0), Vector2(_RADIUS, 0), Vector2(95, 44), Vector2(-95, 44)]
	var light := Color(1.0, 0.8, 0.45, 0.2 + 0.3 * _raised)
	draw_polygon(spill, [light, light, Color(light, 0.0), Color(light, 0.0)])
	var foot := -_raised * (_POST + 26.0)
	for x: int in range(-35, 36, 14):
		var top := -_POST - sqrt(_RADIUS * _RADIUS - x * x)
		draw_line(Vector2(x, top), Vector2(x, maxf(foot, top)), Color("1c1a2b"), 4.0)
	for height: int in range(12, 100, 20):
		var y := foot - height
		var into_arch := maxf(0.0, -y - _POST)
		if into_arch < _RADIUS:
			var half := sqrt(_RADIUS * _RADIUS - into_arch * into_arch)
			draw_line(Vector2(-half, y), Vector2(half, y), Color("1c1a2b"), 4.0)


func _draw_arch(radius: float, color: Color) -> void:
	draw_circle(Vector2(0.0, -_POST), radius, color, true, -1.0, true)
	draw_rect(Rect2(-radius, -_POST, radius * 2.0, _POST), color)
