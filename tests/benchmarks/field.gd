# The trigger field in Godot 3, with Area signals. See field.py.
extends SceneTree

var balls = []
var starts = 0
var ends = 0
var step = 0
var steps = 0
var began = 0


func add(node, shape, at):
	node.shape_owner_add_shape(node.create_shape_owner(node), shape)
	node.translation = Vector3(at[0], at[1], at[2])
	root.add_child(node)
	return node


func box(size):
	var shape = BoxShape.new()
	shape.extents = Vector3(size[0], size[1], size[2]) / 2
	return shape


func _initialize():
	var file = File.new()
	file.open("res://field.json", File.READ)
	var field = parse_json(file.get_as_text())
	steps = field.steps
	add(StaticBody.new(), box(field["floor"][1]), field["floor"][0])
	var cube = box([1, 1, 1])
	for at in field.boxes:
		add(StaticBody.new(), cube, at)
	var sphere = SphereShape.new()
	sphere.radius = 0.25
	var slippery = PhysicsMaterial.new()
	slippery.friction = 0
	for at in field.starts:
		var ball = add(RigidBody.new(), sphere, at)
		ball.physics_material_override = slippery
		ball.linear_damp = 0
		ball.linear_velocity = Vector3(3, 0, 0)
		balls.append(ball)
	for at in field.triggers:
		var area = add(Area.new(), box([1.5, 1.5, 1.5]), at)
		area.linear_damp = 0
		area.connect("body_entered", self, "entered")
		area.connect("body_exited", self, "exited")


func entered(_body):
	starts += 1


func exited(_body):
	ends += 1


func _iteration(_delta):
	if step == 0:
		PhysicsServer.area_set_param(root.world.space, PhysicsServer.AREA_PARAM_LINEAR_DAMP, 0)
	if step == 1:
		began = OS.get_ticks_usec()
	for ball in balls:
		var _position = ball.translation
	step += 1
	if step == steps + 2:
		print("RESULT ", OS.get_ticks_usec() - began, " ", starts, " ", ends)
		quit()
	return false
