extends RefCounted
## Which members scripts may reach. What is not named here, declared by the game or granted is denied.

const Reflection := preload("reflection.gd")

## Of these, scripts get the signals, and each member that takes and gives only plain values.
## None has such a member that names a file, a node or a method.
const OPEN_CLASSES: Array[String] = [
	"CanvasItem", "CanvasLayer", "Node2D", "Node3D", "PathFollow2D", "PathFollow3D",
	"Sprite2D", "SpriteBase3D", "Sprite3D", "AnimatedSprite2D", "AnimatedSprite3D", "Light2D", "Light3D",
	"AnimationMixer", "AnimationPlayer", "Tween", "Timer", "SceneTreeTimer",
	"AudioStreamPlayer", "AudioStreamPlayer2D", "AudioStreamPlayer3D",
	"CollisionObject2D", "CollisionObject3D", "CollisionShape2D", "CollisionShape3D", "Area2D", "Area3D",
	"CharacterBody2D", "CharacterBody3D", "RigidBody2D", "RigidBody3D", "NavigationAgent2D", "NavigationAgent3D",
	"Camera2D", "Camera3D", "Control", "Label", "BaseButton", "Button", "Range",
]
const OF_NODE: Array[String] = [
	"name", "queue_free", "is_in_group", "is_inside_tree", "ready", "tree_entered", "tree_exited",
]
## These reach outside the game, or are emitted at each redraw or move.
const CLOSED_MEMBERS: Array[String] = [
	"warp_mouse", "movie_quit_on_finish", "set_movie_quit_on_finish_enabled",
	"draw", "item_rect_changed", "mixer_applied", "mixer_updated",
]
const PLAIN_TYPES: Array[int] = [
	TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_STRING, TYPE_STRING_NAME,
	TYPE_VECTOR2, TYPE_VECTOR2I, TYPE_VECTOR3, TYPE_VECTOR3I,
]

## Each holds [type, member], with "" for every member. A type is a class's name or a Script.
var allowed: Dictionary[Array, bool] = {}
var denied: Dictionary[Array, bool] = {}


func allows(type: Variant, member: Reflection.Member) -> bool:
	if denied.has([type, ""]) or denied.has([type, member.name]):
		return false
	if allowed.has([type, member.name]):
		return true
	if member.name.begins_with("_"):
		return false
	if allowed.has([type, ""]):
		return true
	if type is Script:
		var script: Script = type
		return not Reflection.is_of_add_on(script)
	if type == "Node":
		return member.name in OF_NODE
	return type in OPEN_CLASSES and member.name not in CLOSED_MEMBERS and _is_plain(member)


func _is_plain(member: Reflection.Member) -> bool:
	if member.kind == Reflection.Kind.SIGNAL:
		return true
	if member.kind == Reflection.Kind.PROPERTY:
		return member.info.type in PLAIN_TYPES
	for parameter: Dictionary in member.info.args:
		if parameter.type not in PLAIN_TYPES:
			return false
	var result: Dictionary = member.info["return"]
	var gives_nothing: bool = result.type == TYPE_NIL and not result.usage & PROPERTY_USAGE_NIL_IS_VARIANT
	return not member.info.flags & METHOD_FLAG_VARARG and (gives_nothing or result.type in PLAIN_TYPES)
