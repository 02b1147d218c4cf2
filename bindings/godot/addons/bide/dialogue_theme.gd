extends RefCounted
## How the dialogue box looks in a game that has no Theme.

const _INK := Color("f1ece2")
const _ACCENT := Color("f5c26b")
const _PAPER := Color("151a2cf2")


static func for_window(window: Vector2) -> Theme:
	var em := maxi(10, roundi(minf(window.y / 28.0, window.x / 22.0)))
	var theme := Theme.new()
	theme.default_font_size = em
	theme.set_constant(&"separation", &"VBoxContainer", roundi(em * 0.2))

	var panel := _rounded(_PAPER, em * 0.6)
	panel.border_color = Color(_ACCENT, 0.45)
	panel.set_border_width_all(maxi(1, roundi(em / 16.0)))
	panel.set_content_margin_all(0.0)
	panel.shadow_color = Color(0.0, 0.0, 0.0, 0.3)
	panel.shadow_size = roundi(em * 0.5)
	theme.set_stylebox(&"panel", &"PanelContainer", panel)

	theme.set_color(&"font_color", &"Label", _INK)
	theme.set_type_variation(&"BideSpeaker", &"Label")
	theme.set_color(&"font_color", &"BideSpeaker", _ACCENT)

	for state: StringName in [&"normal", &"hover", &"pressed", &"focus"]:
		var option := _rounded(Color(_ACCENT, 0.16) if state in [&"pressed", &"focus"] else Color.TRANSPARENT, em * 0.25)
		option.set_content_margin_all(em * 0.25)
		option.content_margin_left = em * 0.7
		option.border_color = _ACCENT
		option.border_width_left = roundi(em * 0.2) if state == &"focus" else 0
		theme.set_stylebox(state, &"Button", option)
	theme.set_color(&"font_color", &"Button", _INK.darkened(0.15))
	for color: StringName in [&"font_focus_color", &"font_hover_color", &"font_pressed_color"]:
		theme.set_color(color, &"Button", Color.WHITE)
	return theme


static func _rounded(color: Color, radius: float) -> StyleBoxFlat:
	var box := StyleBoxFlat.new()
	box.bg_color = color
	box.set_corner_radius_all(roundi(radius))
	return box
