extends Node2D
## Someone in a cloak, who walks where a script says.

signal arrived

const SAVED: Array[String] = ["position", "facing", "visible"]

@export var cloak := Color("c8553d")
@export var speed := 90.0
@export var facing := 1.0

var _goal := 0.0
var _is_walking := false


## A native that awaits. A load calls it again, and it walks on from where the actor stands.
func walk_to(x: float) -> void:
	_goal = x
	_is_walking = true
	await arrived


func _cancel_walk_to(_x: float) -> void:
	_is_walking = false


func _skip_walk_to(x: float) -> void:
	position.x = x
	_is_walking = false


func _process(delta: float) -> void:
	queue_redraw()
	if not _is_walking:
		return
	if position.x != _goal:
		facing = signf(_goal - position.x)
	position.x = move_toward(position.x, _goal, speed * delta)
	if position.x == _goal:
		_is_walking = false
		arrived.emit()


func _draw() -> void:
	var stride := sin(position.x * 0.14) if _is_walking else 0.0
	draw_set_transform(Vector2.ZERO, 0.0, Vector2(1.0, 0.22))
	draw_circle(Vector2.ZERO, 20.0, Color(0.0, 0.0, 0.0, 0.3))
	draw_set_transform(Vector2(0.0, -absf(stride) * 2.0), 0.0, Vector2(facing, 1.0))
	for side: float in [-1.0, 1.0]:
		draw_line(Vector2(side * 4.0, -12.0), Vector2(side * (4.0 + stride * 6.0), 0.0), Color("11131f"), 5.0)
	draw_colored_polygon([Vector2(-8, -46), Vector2(8, -46), Vector2(15, -9), Vector2(-18, -9)], cloak)
	draw_colored_polygon([Vector2(-8, -46), Vector2(-2, -46), Vector2(-6, -9), Vector2(-18, -9)], cloak.darkened(0.25))
	draw_circle(Vector2(0, -53), 12.0, cloak, true, -1.0, true)
	draw_circle(Vector2(4, -52), 7.5, Color("f2cfa6"), true, -1.0, true)
	draw_circle(Vector2(7, -53), 1.2, Color("11131f"), true, -1.0, true)
	draw_line(Vector2(4, -38), Vector2(21, -33), cloak.lightened(0.12), 5.0, true)
	for ring: int in 5:
		draw_circle(Vector2(22, -25), 9.0 + ring * 5.0, Color(1.0, 0.8, 0.4, 0.06))
	draw_rect(Rect2(18, -31, 8, 11), Color("ffe2a0"))
