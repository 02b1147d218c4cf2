extends Node2D
## The sky, the hills, the wall and the road.

const _WIDTH := 960.0
const _GROUND := 350.0
const _STONE := Color("2a2b49")

var _far := Node2D.new()


func _ready() -> void:
	# The sentry walks between the sky and the wall.
	_far.z_index = -2
	_far.draw.connect(_draw_distance)
	add_child(_far)


func _draw_distance() -> void:
	_fade(_far, 0.0, 190.0, Color("0f1430"), Color("574585"))
	_fade(_far, 190.0, _GROUND, Color("574585"), Color("d9826b"))
	var dice := RandomNumberGenerator.new()
	dice.seed = 7
	for star: int in 90:
		var place := Vector2(dice.randf() * _WIDTH, 36.0 + dice.randf() * 170.0)
		_far.draw_circle(place, dice.randf_range(0.5, 1.2), Color(1.0, 1.0, 1.0, dice.randf_range(0.2, 0.8)), true, -1.0, true)
	for ring: int in 5:
		_far.draw_circle(Vector2(190, 120), 36.0 + ring * 9.0, Color(1.0, 0.95, 0.8, 0.03), true, -1.0, true)
	_far.draw_circle(Vector2(190, 120), 29.0, Color("f6ecd2"), true, -1.0, true)
	_draw_hills(272.0, 0.011, Color("5c4273"))
	_draw_hills(308.0, 0.017, Color("372f5a"))
	for x: float in [40.0, 78.0, 112.0, 290.0, 328.0]:
		var height := dice.randf_range(55.0, 95.0)
		for tier: int in 3:
			var foot := Vector2(x, _GROUND - tier * height * 0.25)
			var half := Vector2(height * (0.26 - tier * 0.05), 0.0)
			_far.draw_colored_polygon([foot - half, foot + half, foot + Vector2.UP * height * 0.5], Color("1f2040"))


func _draw_hills(height: float, pitch: float, color: Color) -> void:
	var outline: PackedVector2Array = [Vector2(_WIDTH, _GROUND), Vector2(0.0, _GROUND)]
	for x: int in range(0, 961, 8):
		outline.append(Vector2(x, height + sin(x * pitch + height) * 20.0 + sin(x * pitch * 2.7) * 7.0))
	_far.draw_colored_polygon(outline, color)


func _draw() -> void:
	_draw_masonry(Rect2(430, 200, 530, 150), _STONE)
	_draw_masonry(Rect2(378, 140, 72, 210), _STONE.darkened(0.18))
	draw_colored_polygon([Vector2(366, 140), Vector2(462, 140), Vector2(414, 72)], Color("7a3f4f"))
	for window: Vector2 in [Vector2(414, 178), Vector2(414, 250), Vector2(820, 250), Vector2(900, 250)]:
		draw_circle(window, 7.0, Color("ffd98e"), true, -1.0, true)
		draw_rect(Rect2(window - Vector2(7, 0), Vector2(14, 16)), Color("ffd98e"))
	for x: int in range(462, 960, 44):
		draw_rect(Rect2(x, 186, 24, 14), _STONE)
	_fade(self, _GROUND, 540.0, Color("1d2038"), Color("0b0d1a"))
	_fade(self, _GROUND, _GROUND + 30.0, Color("3a3552"), Color("2a2944"))


func _draw_masonry(wall: Rect2, color: Color) -> void:
	draw_rect(wall, color)
	var dice := RandomNumberGenerator.new()
	dice.seed = 3
	for row: int in int(wall.size.y / 15.0):
		for x: int in range(row % 2 * 17, int(wall.size.x) - 30, 34):
			if dice.randf() < 0.4:
				draw_rect(Rect2(wall.position + Vector2(x + 2, row * 15 + 2), Vector2(30, 11)), color.lightened(0.05))


func _fade(canvas: CanvasItem, top: float, bottom: float, from: Color, to: Color) -> void:
	var corners: PackedVector2Array = [Vector2(0, top), Vector2(_WIDTH, top), Vector2(_WIDTH, bottom), Vector2(0, bottom)]
	canvas.draw_polygon(corners, [from, from, to, to])
