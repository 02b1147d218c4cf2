class_name BideDialogueBox
extends CanvasLayer
## Shows the lines and menus of a [Bide] node, one at a time, at the foot of the window.

const _DefaultTheme := preload("dialogue_theme.gd")
## The box fades for this long, so that it does not blink between two lines.
const _FADE_SECONDS := 0.15
## The box is at most this many times as wide as its font is high, to keep lines readable.
const _WIDTH_IN_EMS := 40.0
## Words that need more of the window's height than this are scrolled.
const _TALLEST_SHARE := 0.6

## If this is empty, the box takes the nearest one in the tree.
@export var bide: Bide:
	set = _set_bide
## With 0, a line appears at once.
@export_range(0.0, 200.0, 1.0, "or_greater") var letters_per_second := 45.0
## If this is empty, the box takes that of the nearest Control or Window above it, or else the project's.
@export var theme: Theme:
	set(value):
		theme = value
		_restyle()

var _queue: Array[BidePrompt] = []
var _line: BideLine
var _menu: BideMenu
var _letters := 0.0
var _earlier_focus: Control

var _panel := PanelContainer.new()
var _margin := MarginContainer.new()
var _speaker := Label.new()
var _scroll := ScrollContainer.new()
var _words := MarginContainer.new()
var _text := Label.new()
var _options := VBoxContainer.new()


func _init() -> void:
	var column := VBoxContainer.new()
	add_child(_panel, false, INTERNAL_MODE_FRONT)
	_panel.add_child(_margin)
	_margin.add_child(column)
	column.add_child(_speaker)
	column.add_child(_scroll)
	_scroll.add_child(_words)
	_words.add_child(_text)
	_words.add_child(_options)

	_panel.hide()
	# Bide has translated the words already.
	_panel.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_panel.theme_type_variation = &"BidePanel"
	_panel.focus_mode = Control.FOCUS_ALL
	_panel.gui_input.connect(_on_panel_input)
	_panel.draw.connect(_draw_prompt)
	_link_focus(_panel, _panel, _panel)
	_speaker.theme_type_variation = &"BideSpeaker"
	_speaker.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	_scroll.follow_focus = true
	_words.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	_text.theme_type_variation = &"BideText"
	_text.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	# Otherwise a word would jump to the next row as it grows.
	_text.visible_characters_behavior = TextServer.VC_CHARS_AFTER_SHAPING


func _enter_tree() -> void:
	# This comes before any _ready of the scene, where a script may be started.
	if bide == null:
		bide = _nearest_bide()
	get_viewport().size_changed.connect(_restyle)
	_restyle()


func _exit_tree() -> void:
	get_viewport().size_changed.disconnect(_restyle)


func _notification(what: int) -> void:
	# The controls are not in the tree yet during _enter_tree, and _ready comes only once.
	if what == NOTIFICATION_POST_ENTER_TREE and is_open():
		_lay_out()
		_take_focus()


func _ready() -> void:
	if bide == null:
		bide = _nearest_bide()
	if bide == null:
		push_warning("%s found no Bide node. Add one to the scene, or set the box's `bide`." % name)


func _process(delta: float) -> void:
	if not _panel.visible:
		return
	# Slow motion is for the world, not for the reader.
	var seconds := delta / Engine.time_scale if Engine.time_scale > 0.0 else 1.0 / 60.0
	if is_revealing():
		_reveal(_letters + letters_per_second * seconds if letters_per_second > 0.0 else INF)
	elif not is_open():
		_panel.modulate.a -= seconds / _FADE_SECONDS
		if _panel.modulate.a <= 0.0:
			_put_away()
	_lay_out()


func _unhandled_input(event: InputEvent) -> void:
	if not is_open() or not visible:
		return
	if _line != null and (_is_accept(event) or _is_click(event)):
		get_viewport().set_input_as_handled()
		advance()
	elif get_viewport().gui_get_focus_owner() == null and _is_navigation(event):
		# Something else, such as a pause menu, took the focus and has gone.
		get_viewport().set_input_as_handled()
		_take_focus()


## Whether a line or a menu waits for the player. A game can hold its own controls meanwhile.
func is_open() -> bool:
	return _line != null or _menu != null


## Whether a line still has letters to show.
func is_revealing() -> bool:
	return _line != null and _text.visible_characters >= 0


## Does what a press does: completes the line, or goes on if it is complete.
func advance() -> void:
	if is_revealing():
		_reveal(INF)
	elif _line != null:
		_line.finish()


func _set_bide(value: Bide) -> void:
	if value == bide:
		return
	if is_instance_valid(bide):
		bide.line_shown.disconnect(_enqueue)
		bide.menu_shown.disconnect(_enqueue)
	for prompt: BidePrompt in _queue:
		prompt.closed.disconnect(_drop_closed)
		prompt.changed.disconnect(_show_words)
	_queue.clear()
	_show_first()
	bide = value
	if bide != null:
		bide.line_shown.connect(_enqueue)
		bide.menu_shown.connect(_enqueue)
		for prompt: BidePrompt in bide.open_prompts():
			_enqueue(prompt)


func _nearest_bide() -> Bide:
	var above := get_parent()
	while above != null:
		if above is Bide:
			return above
		for node: Node in above.find_children("*", "", true, false):
			if node is Bide:
				return node
		above = above.get_parent()
	return null


func _enqueue(prompt: BidePrompt) -> void:
	# An earlier handler of the signal may have answered it.
	if not prompt.is_open():
		return
	_queue.append(prompt)
	prompt.closed.connect(_drop_closed)
	prompt.changed.connect(_show_words)
	if _queue.size() == 1:
		_show_first()


func _drop_closed() -> void:
	if _queue.is_empty():
		return
	var shown := _queue[0]
	_queue = _queue.filter(func(prompt: BidePrompt) -> bool: return prompt.is_open())
	if _queue.is_empty() or _queue[0] != shown:
		_show_first()


func _show_first() -> void:
	var prompt: BidePrompt = null if _queue.is_empty() else _queue[0]
	_line = prompt as BideLine
	_menu = prompt as BideMenu
	if prompt == null:
		return
	for button: Node in _options.get_children():
		_options.remove_child(button)
		button.queue_free()
	if _menu != null:
		_add_buttons(_menu.options.size())
	_text.visible = _line != null
	_options.visible = _menu != null
	# Godot draws a button's focus outside it, where the scroll would clip it.
	_set_margins(_words, 2 if _menu != null else 0)
	_scroll.scroll_vertical = 0
	_show_words()
	_reveal(0.0 if letters_per_second > 0.0 else INF)
	_panel.modulate.a = 1.0
	_panel.show()
	if _panel.is_inside_tree():
		_lay_out()
		_take_focus()


func _show_words() -> void:
	if not is_open():
		return
	_speaker.text = _name_of(_line.speaker) if _line != null else ""
	_speaker.visible = not _speaker.text.is_empty()
	_text.text = _line.text if _line != null else ""
	for index: int in _options.get_child_count():
		(_options.get_child(index) as Button).text = _menu.options[index]


## Override this to name speakers in another way.
func _name_of(speaker: Variant) -> String:
	if typeof(speaker) != TYPE_OBJECT:
		return "" if speaker == null else str(speaker)
	if not is_instance_valid(speaker):
		return ""
	var object: Object = speaker
	for property: StringName in [&"display_name", &"name"]:
		if property in object:
			return tr(str(object.get(property)))
	return ""


func _reveal(letters: float) -> void:
	_letters = letters
	_text.visible_characters = int(letters) if letters < _text.text.length() else -1
	_panel.queue_redraw()


func _add_buttons(count: int) -> void:
	var buttons: Array[Button] = []
	for index: int in count:
		var button := Button.new()
		button.theme_type_variation = &"BideOption"
		button.alignment = HORIZONTAL_ALIGNMENT_LEFT
		button.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
		button.pressed.connect(_choose.bind(index))
		button.gui_input.connect(_on_option_input.bind(button))
		_options.add_child(button)
		buttons.append(button)
	for index: int in count:
		_link_focus(buttons[index], buttons[index - 1], buttons[(index + 1) % count])


func _choose(index: int) -> void:
	if _menu != null:
		_menu.choose(index)


## Keeps the arrow keys from wandering to the game's own controls.
func _link_focus(control: Control, before: Control, after: Control) -> void:
	control.focus_neighbor_top = control.get_path_to(before)
	control.focus_previous = control.focus_neighbor_top
	control.focus_neighbor_bottom = control.get_path_to(after)
	control.focus_next = control.focus_neighbor_bottom
	control.focus_neighbor_left = ^"."
	control.focus_neighbor_right = ^"."


func _take_focus() -> void:
	var focused := get_viewport().gui_get_focus_owner()
	if focused != null and focused != _panel and not _panel.is_ancestor_of(focused):
		_earlier_focus = focused
	var first: Control = _options.get_child(0) if _options.get_child_count() > 0 else _panel
	first.grab_focus()


func _put_away() -> void:
	_panel.hide()
	var is_free := get_viewport().gui_get_focus_owner() == null
	if is_free and is_instance_valid(_earlier_focus) and _earlier_focus.is_visible_in_tree():
		_earlier_focus.grab_focus()
	_earlier_focus = null


func _on_panel_input(event: InputEvent) -> void:
	if _line != null and (_is_accept(event) or _is_click(event)):
		_panel.accept_event()
		advance()
	elif _menu != null and _panel.has_focus() and _is_navigation(event):
		# A click beside the buttons has given the panel the focus.
		_panel.accept_event()
		_take_focus()
	elif _line != null and event.is_action_pressed(&"ui_down", true):
		_scroll.scroll_vertical += _text.get_line_height()
	elif _line != null and event.is_action_pressed(&"ui_up", true):
		_scroll.scroll_vertical -= _text.get_line_height()


func _on_option_input(event: InputEvent, button: Button) -> void:
	if event is InputEventMouseMotion:
		button.grab_focus()
	elif _is_unmapped_accept(event):
		button.accept_event()
		button.pressed.emit()


func _is_navigation(event: InputEvent) -> bool:
	return _is_accept(event) or event.is_action_pressed(&"ui_up") or event.is_action_pressed(&"ui_down")


func _is_accept(event: InputEvent) -> bool:
	return event.is_action_pressed(&"ui_accept") or _is_unmapped_accept(event)


## Godot's own ui_accept has no gamepad button, so the bottom one stands in until the game maps one.
func _is_unmapped_accept(event: InputEvent) -> bool:
	var button := event as InputEventJoypadButton
	if button == null or not button.pressed or button.button_index != JOY_BUTTON_A:
		return false
	return not InputMap.action_get_events(&"ui_accept").any(
			func(mapped: InputEvent) -> bool: return mapped is InputEventJoypadButton)


func _is_click(event: InputEvent) -> bool:
	var click := event as InputEventMouseButton
	return click != null and click.pressed and click.button_index == MOUSE_BUTTON_LEFT


func _restyle() -> void:
	if not is_inside_tree():
		return
	# A CanvasLayer does not pass themes down.
	var found := theme
	var above := get_parent()
	while found == null and above != null:
		if above is Control or above is Window:
			found = above.get(&"theme")
		above = above.get_parent()
	if found == null and ThemeDB.get_project_theme() == null:
		found = _DefaultTheme.for_window(get_viewport().get_visible_rect().size)
	_panel.theme = found


func _lay_out() -> void:
	var window := get_viewport().get_visible_rect().size
	var em := _text.get_theme_font_size(&"font_size")
	_set_margins(_margin, em)
	var needed := maxf(_words.get_combined_minimum_size().y, 2.0 * _text.get_line_height())
	_scroll.custom_minimum_size.y = minf(needed, window.y * _TALLEST_SHARE)
	_panel.size = Vector2(minf(window.x - 2.0 * em, _WIDTH_IN_EMS * em), 0.0)
	_panel.position = Vector2((window.x - _panel.size.x) / 2.0, window.y - _panel.size.y - em).round()


func _set_margins(container: MarginContainer, width: int) -> void:
	for side: StringName in [&"margin_left", &"margin_right", &"margin_top", &"margin_bottom"]:
		if container.get_theme_constant(side) != width:
			container.add_theme_constant_override(side, width)


## A small arrow tells that the line is complete.
func _draw_prompt() -> void:
	if _line == null or is_revealing():
		return
	var em := float(_text.get_theme_font_size(&"font_size"))
	var tip := _panel.size - Vector2(1.2, 0.5) * em
	var corners: PackedVector2Array = [tip, tip + Vector2(-0.3, -0.4) * em, tip + Vector2(0.3, -0.4) * em]
	_panel.draw_colored_polygon(corners, _speaker.get_theme_color(&"font_color"))
