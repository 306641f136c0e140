# Shows glTF files as the editor imported them, in a project that sets nothing. Each argument is NAME:SECONDS.
extends SceneTree


func _initialize() -> void:
	var view := SubViewport.new()
	view.size = Vector2i(256, 256)
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(view)
	await process_frame
	var lights := {}
	for argument in OS.get_cmdline_user_args():
		var model: Node = load("res://%s.glb" % argument.get_slice(":", 0)).instantiate()
		view.add_child(model)
		model.find_children("*", "Camera3D")[-1].make_current()
		var player: AnimationPlayer = model.find_child("AnimationPlayer")
		if player and player.has_animation("Firefly"):
			player.play("Firefly")
			player.seek(float(argument.get_slice(":", 1)), true)
			player.pause()
		if not argument.begins_with("stage"):  # its many lights take minutes on a software driver
			await RenderingServer.frame_post_draw
			await RenderingServer.frame_post_draw
			view.get_texture().get_image().save_png("res://%s.png" % argument.replace(":", "-"))
		lights[argument] = model.find_children("*", "Light3D").map(describe)
		model.free()
	FileAccess.open("res://result.json", FileAccess.WRITE).store_string(JSON.stringify(lights))
	quit()


func describe(light: Light3D) -> Dictionary:
	return {"name": light.name, "energy": light.light_energy, "shadows": light.shadow_enabled,
		"falloff": light.get_param(Light3D.PARAM_ATTENUATION)}
