extends SceneTree
## Drives the dialogue box with input events. Runs the method that is named after `--`, and prints "passed" if all held.

var _bide := Bide.new()
var _box := BideDialogueBox.new()
var _world := Node2D.new()
var _has_failed := false


func _initialize() -> void:
	TranslationServer.set_locale("en")
	_bide.folder = (get_script() as Script).resource_path.get_base_dir()
	_world.add_child(_box)
	_world.add_child(_bide)
	root.add_child(_world)
	await _frames()
	root.size = Vector2i(960, 540)
	for name: String in OS.get_cmdline_user_args():
		await call(name)
	if not _has_failed:
		print("passed")
	quit()


func test_a_line_is_revealed_letter_by_letter() -> void:
	_box.letters_per_second = 10.0
	_start("two_lines")
	await _frames(33)
	_expect(_label(&"BideText").visible_characters, 5)
	await _frames(70)
	_expect(_box.is_revealing(), false)
	_expect(_shown(), ["Ada", "The first line."])


func test_each_device_completes_a_line_and_then_goes_on() -> void:
	var presses: Array[Callable] = [_key.bind(KEY_ENTER), _key.bind(KEY_SPACE), _pad.bind(JOY_BUTTON_A),
			_click.bind(Vector2(5, 5)), _click.bind(Vector2(480, 480))]
	for press: Callable in presses:
		var process := _start("two_lines")
		await _frames()
		_expect(_box.is_revealing(), true)
		await press.call()
		_expect([_box.is_revealing(), _shown()], [false, ["Ada", "The first line."]])
		await press.call()
		_expect([_box.is_revealing(), _shown()], [true, ["The second line."]])
		await press.call()
		await press.call()
		await _frames(15)
		_expect([_bide.is_running(process), _shown()], [false, []])


func test_the_keyboard_chooses() -> void:
	_start("menu")
	await _frames()
	_expect(_shown(), ["Tea", "Coffee", "Water"])
	await _key(KEY_UP)
	await _key(KEY_ENTER)
	_expect(_bide.get_global("answer"), "water")


func test_the_gamepad_chooses() -> void:
	_start("menu")
	await _frames()
	await _pad(JOY_BUTTON_DPAD_DOWN)
	await _pad(JOY_BUTTON_A)
	_expect(_bide.get_global("answer"), "coffee")


func test_a_mapped_gamepad_button_replaces_the_bottom_one() -> void:
	var mapped := InputEventJoypadButton.new()
	mapped.button_index = JOY_BUTTON_B
	InputMap.action_erase_events(&"ui_accept")
	InputMap.action_add_event(&"ui_accept", mapped)
	_start("menu")
	await _frames()
	await _pad(JOY_BUTTON_A)
	_expect(_box.is_open(), true)
	await _pad(JOY_BUTTON_B)
	_expect(_bide.get_global("answer"), "tea")


func test_the_mouse_chooses() -> void:
	_start("menu")
	await _frames()
	await _click(Vector2(5, 5))
	_expect(_box.is_open(), true)
	await _click(_buttons()[1].get_global_rect().get_center())
	_expect(_bide.get_global("answer"), "coffee")


func test_a_held_key_does_not_answer_the_next_menu() -> void:
	_box.letters_per_second = 0.0
	_start("line_and_menu")
	await _frames()
	for state: Array in [[true, false], [true, true], [false, false]]:
		var event := InputEventKey.new()
		event.keycode = KEY_ENTER
		event.pressed = state[0]
		event.echo = state[1]
		root.push_input(event)
		await _frames()
	_expect(_shown(), ["Tea", "Coffee", "Water"])
	_expect(_box.is_open(), true)


func test_the_focus_is_borrowed() -> void:
	var own := Button.new()
	own.toggle_mode = true
	_world.add_child(own)
	own.grab_focus()
	_box.letters_per_second = 0.0
	_start("line_and_menu")
	await _frames()
	for key: Key in [KEY_UP, KEY_TAB, KEY_ENTER, KEY_LEFT, KEY_ENTER]:
		_expect(own.has_focus(), false)
		await _key(key)
	await _frames(15)
	_expect([_bide.get_global("answer"), own.button_pressed, own.has_focus()], ["tea", false, true])


func test_a_menu_takes_back_a_lost_focus() -> void:
	_start("menu")
	await _frames()
	root.gui_release_focus()
	await _key(KEY_DOWN)
	await _key(KEY_ENTER)
	_expect(_bide.get_global("answer"), "tea")


func test_text_stays_text() -> void:
	var translation := Translation.new()
	translation.locale = "en"
	translation.add_message("[b]Tea[/b]", "Translated twice")
	TranslationServer.add_translation(translation)
	_start("say", ["[b]Tea[/b]", "[b]Tea[/b]"])
	_start("offer", [["[b]Tea[/b]"]])
	await _frames()
	_expect(_shown(), ["[b]Tea[/b]", "[b]Tea[/b]"])
	_expect(_label(&"BideText").get_total_character_count(), 10)
	_box.advance()
	_box.advance()
	_expect(_shown(), ["[b]Tea[/b]"])
	TranslationServer.remove_translation(translation)


func test_the_language_changes_what_is_on_screen() -> void:
	_start("two_lines")
	await _frames(5)
	TranslationServer.set_locale("fr")
	await _frames()
	_expect([_box.is_revealing(), _shown()], [true, ["Ada", "La toute première réplique."]])
	_start("menu")
	_box.advance()
	_box.advance()
	await _key(KEY_DOWN)
	_expect(_shown(), ["Du thé", "Coffee", "Water"])
	TranslationServer.set_locale("en")
	await _frames()
	_expect([_shown(), _buttons()[1].has_focus()], [["Tea", "Coffee", "Water"], true])


func test_a_load_brings_back_a_line_and_a_menu() -> void:
	_box.letters_per_second = 0.0
	_start("line_and_menu")
	await _frames()
	var in_line := _bide.save()
	await _key(KEY_ENTER)
	var in_menu := _bide.save()
	_bide.load(in_line)
	await _frames()
	_expect(_shown(), ["Well?"])
	_bide.load(in_menu)
	await _frames()
	_expect(_shown(), ["Tea", "Coffee", "Water"])
	await _key(KEY_ENTER)
	_expect([_bide.get_global("answer"), _box.is_open()], ["tea", false])


func test_lines_queue_and_cancelled_ones_go() -> void:
	_box.letters_per_second = 0.0
	var processes: Array[int] = []
	for words: String in ["One", "Two", "Three", "Four"]:
		processes.append(_start("say", [null, words]))
	await _frames()
	_bide.cancel(processes[1])
	await _frames()
	_expect(_shown(), ["One"])
	await _key(KEY_ENTER)
	_expect(_shown(), ["Three"])
	_bide.skip(processes[2])
	await _frames()
	_expect(_shown(), ["Four"])
	_bide.cancel(processes[3])
	await _frames(15)
	_expect([_box.is_open(), _shown()], [false, []])


func test_a_queue_keeps_its_order_through_a_load() -> void:
	_box.letters_per_second = 0.0
	_start("two_lines")
	_start("say", [null, "Between"])
	await _frames()
	await _key(KEY_ENTER)
	_expect(_shown(), ["Between"])
	_bide.load(_bide.save())
	await _frames()
	_expect(_shown(), ["Between"])
	await _key(KEY_ENTER)
	_expect(_shown(), ["The second line."])


func test_a_speaker_may_be_freed_in_the_queue() -> void:
	_box.letters_per_second = 0.0
	var speaker := Node.new()
	speaker.name = "Bo"
	_world.add_child(speaker)
	_start("say", [speaker, "One"])
	_start("say", [speaker, "Two"])
	await _frames()
	_expect(_shown(), ["Bo", "One"])
	speaker.free()
	await _key(KEY_ENTER)
	_expect(_shown(), ["Two"])


func test_it_follows_a_theme() -> void:
	var theme := Theme.new()
	theme.set_color(&"font_color", &"Label", Color.RED)
	theme.set_type_variation(&"BideSpeaker", &"Label")
	theme.set_color(&"font_color", &"BideSpeaker", Color.BLUE)
	var holder := Control.new()
	holder.theme = theme
	_world.add_child(holder)
	_box.reparent(holder)
	_start("two_lines")
	await _frames()
	_expect(_label(&"BideText").get_theme_color(&"font_color"), Color.RED)
	_expect(_label(&"BideSpeaker").get_theme_color(&"font_color"), Color.BLUE)
	_box.theme = Theme.new()
	_box.theme.set_color(&"font_color", &"Label", Color.GREEN)
	await _frames()
	_expect(_label(&"BideText").get_theme_color(&"font_color"), Color.GREEN)


func test_it_fits_any_window() -> void:
	var options: Array[String] = []
	for index: int in 40:
		options.append("Option %d, which goes on and on. " % index + "W".repeat(index * 3))
	for size: Vector2i in [Vector2i(320, 180), Vector2i(400, 900), Vector2i(3840, 2160)]:
		root.size = size
		var window := root.get_visible_rect()
		_expect(window.size, Vector2(size))
		_start("say", ["A long name ".repeat(30), "Many words. ".repeat(300)])
		_start("offer", [options])
		await _frames()
		var panel: Control = _box.get_child(0, true)
		_expect(window.encloses(panel.get_global_rect()), true)
		await _key(KEY_ENTER)
		await _key(KEY_ENTER)
		await _key(KEY_UP)
		_expect(window.encloses(panel.get_global_rect()), true)
		_expect(panel.get_global_rect().encloses(_buttons()[39].get_global_rect()), true)
		await _key(KEY_ENTER)
		_expect(_bide.get_global("answer"), 39)


func test_a_new_scene_shows_what_is_waiting() -> void:
	_bide.reparent(root)
	_start("say", ["Ada", "Still here."])
	_start("menu")
	_world.free()
	_box = BideDialogueBox.new()
	_box.letters_per_second = 0.0
	root.add_child(_box)
	await _frames()
	_expect(_shown(), ["Ada", "Still here."])
	await _key(KEY_ENTER)
	_expect(_shown(), ["Tea", "Coffee", "Water"])


func test_a_waiting_menu_takes_the_focus_as_the_box_enters() -> void:
	for is_told: bool in [false, true]:
		_box.free()
		_bide.set_global("answer", null)
		_start("menu")
		_box = BideDialogueBox.new()
		_box.bide = _bide if is_told else null
		_world.add_child(_box)
		await _frames()
		await _key(KEY_DOWN)
		await _key(KEY_ENTER)
		_expect(_bide.get_global("answer"), "coffee")


func _start(function: String, arguments: Array = []) -> int:
	return _bide.start_function("box", function, arguments)


func _expect(actual: Variant, expected: Variant) -> void:
	if actual != expected:
		_has_failed = true
		push_error("Expected %s, but got %s" % [expected, actual])


## The words that are drawn, after any translation by the controls.
func _shown() -> Array:
	var words := []
	for control: Control in _box.find_children("*", "Control", true, false):
		if control.is_visible_in_tree() and (control is Label or control is Button):
			words.append(control.atr(control.get(&"text")))
	return words


func _label(variation: StringName) -> Label:
	var labels := _box.find_children("*", "Label", true, false)
	return labels.filter(func(label: Label) -> bool: return label.theme_type_variation == variation)[0]


func _buttons() -> Array[Button]:
	var buttons: Array[Button] = []
	buttons.assign(_box.find_children("*", "Button", true, false))
	return buttons


func _frames(count: int = 4) -> void:
	for frame: int in count:
		await process_frame


func _key(key: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	await _press_and_release(event)


func _pad(button: JoyButton) -> void:
	var event := InputEventJoypadButton.new()
	event.button_index = button
	await _press_and_release(event)


func _click(place: Vector2) -> void:
	var motion := InputEventMouseMotion.new()
	motion.position = place
	root.push_input(motion)
	var event := InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.position = place
	await _press_and_release(event)


func _press_and_release(event: InputEvent) -> void:
	for pressed: bool in [true, false]:
		var copy: InputEvent = event.duplicate()
		copy.set(&"pressed", pressed)
		Input.parse_input_event(copy)
		await _frames(2)
