class_name Actor
extends Node2D

signal arrived
signal hit(damage: int, by: Object)
signal painted(colour: Color)

var health: int = 10
var tags: Array[String] = []
var history: Array[String] = []
var _secret: int = 1


func walk(place: String) -> String:
	history.append("walk " + place)
	await arrived
	return "at " + place


func _cancel_walk(place: String) -> void:
	history.append("stop " + place)


func _skip_walk(place: String) -> String:
	return "jumped to " + place


func pay(gold: int) -> int:
	health -= gold
	return await _resume_pay(gold)


func _resume_pay(_gold: int) -> int:
	await arrived
	return health


func total(numbers: Array[float], others: Dictionary[String, Actor] = {}) -> float:
	return numbers[0] + numbers[1] + others.size()


func erase_saves() -> int:
	return _secret
