extends Node2D
## A bell that counts its rings, so a load must not ring it again.

signal stilled

const SAVED: Array[String] = ["rings", "_swing"]

var rings := 0

var _swing := 0.0


func ring() -> void:
	rings += 1
	_swing = 1.0
	await stilled


## A load calls this in the place of ring().
func _resume_ring() -> void:
	if _swing > 0.0:
		await stilled


func _skip_ring() -> void:
	_swing = 0.0


func _process(delta: float) -> void:
	queue_redraw()
	if _swing > 0.0:
		_swing = move_toward(_swing, 0.0, delta)
		if _swing == 0.0:
			stilled.emit()


func _draw() -> void:
	draw_line(Vector2(-14, 0), Vector2(14, 0), Color("1c1a2b"), 4.0)
	draw_set_transform(Vector2.ZERO, sin(_swing * 18.0) * _swing * 0.6)
	draw_line(Vector2(0, 20), Vector2(0, 62), Color("a8906c"), 1.5, true)
	draw_circle(Vector2(0, 10), 8.0, Color("e0a84e"), true, -1.0, true)
	draw_colored_polygon([Vector2(-8, 10), Vector2(8, 10), Vector2(12, 24), Vector2(-12, 24)], Color("e0a84e"))
