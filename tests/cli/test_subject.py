"""What is framed, which way up it stands, and from where it is seen."""

import itertools

import numpy as np
from gltf_builder import Gltf, paint
from support import CUBE_POINTS, CUBE_TRIANGLES, SMALL, SQUARE, SQUARE_TRIANGLES, Case, degrees_between, lumps, obj_text

AXES = np.concatenate([np.eye(3), -np.eye(3)])


def box(low, high):
    return CUBE_POINTS / [1, 2, 3] * np.subtract(high, low) + low, CUBE_TRIANGLES


def ball(center=0.0, radius=1.0, inward=False):
    points, faces = lumps()
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points * radius + center, faces[:, ::-1] if inward else faces


def floor(half, height=-1.3):
    return SQUARE[:, [0, 2, 1]] * half + [0, height, 0], SQUARE_TRIANGLES


def joined(*meshes):
    starts = np.cumsum([0] + [len(points) for points, _ in meshes])
    return np.concatenate([m[0] for m in meshes]), np.concatenate(
        [m[1] + s for m, s in zip(meshes, starts, strict=False)]
    )


def chair():
    """It faces +Z."""
    legs = [box([x, 0, z], [x + 0.05, 0.45, z + 0.05]) for x in (0, 0.4) for z in (0, 0.4)]
    return joined(*legs, box([0, 0.45, 0], [0.45, 0.5, 0.45]), box([0, 0.5, 0], [0.45, 0.95, 0.05]))


def walls(low, high):
    """Six slabs round a space."""
    slabs = []
    for axis, step in itertools.product(range(3), (-0.1, 0.1)):
        ends = np.array([low, high], float)
        ends[:, axis] = sorted(ends[int(step > 0), axis] + np.array([0, step]))
        slabs.append(box(*ends))
    return slabs


def turn_to(up):
    """A rotation that takes +Y there."""
    right = np.roll(up, 1)
    return np.array([right, up, np.cross(right, up)])


class SubjectCase(Case):
    def obj(self, *meshes):
        return self.write("model.obj", obj_text(*joined(*meshes)))

    def glb(self, *meshes, names=(), materials=(), generator=""):
        file = Gltf()
        file.root["asset"]["generator"] = generator
        for (points, faces), name, material in itertools.zip_longest(meshes, names, materials):
            material = file.add("materials", doubleSided=True, **(material or paint()))
            indices = file.accessor(faces.ravel(), "uint32")
            file.node(
                mesh=file.mesh({"POSITION": file.accessor(points)}, indices=indices, material=material), name=name or ""
            )
        return self.write("model.glb", file.binary())

    def design(self, *arguments):
        return self.report("light", *SMALL, "--iterations", 0, *arguments)

    def assert_frames_the_lumps(self, model, *words):
        report = self.design(model)
        self.assertLess(np.linalg.norm(report["subject"]["center"]), 0.3)
        self.assertLess(np.linalg.norm(report["camera"]["position"]), 7)
        (note,) = report["notes"]
        for word in ("set aside", "--keep-all", *words):
            self.assertIn(word, note)
        return report


class Strays(SubjectCase):
    def test_floaters_round_a_scan(self):
        for seed, count, spread in [(1, 24, 200), (2, 400, 20), (3, 1, 1e4)]:
            points = np.concatenate([lumps(80)[0], np.random.default_rng(seed).uniform(-spread, spread, (count, 3))])
            model = self.write("scan.obj", obj_text(points, []))
            self.assertEqual(self.assert_frames_the_lumps(model, "stray point")["counts"]["points"], len(points))

    def test_a_far_sliver_or_object_in_the_same_mesh_or_another(self):
        sliver = np.array([[40, 0, 0], [90, 30, 20], [90, 30, 20.001]]), np.array([[0, 1, 2]])
        for stray, write in itertools.product([sliver, box([20, 0, 0], [21, 1, 1])], [self.obj, self.glb]):
            model = write(lumps(), stray)
            self.assertGreater(self.assert_frames_the_lumps(model, "1 stray piece")["bounds"]["max"][0], 20)
            kept = self.design(model, "--keep-all")
            self.assertGreater(kept["subject"]["radius"], 10)
            self.assertNotIn("set aside", str(kept["notes"]))

    def test_things_that_belong_together_stay_together(self):
        crowd = [box([5 + 0.2 * i, 0, 0], [5.15 + 0.2 * i, 2, 2]) for i in range(20)]
        for others in [[ball([9, 0, 0])], [box([1.6, 0, 0], [1.7, 0.1, 0.1])], crowd]:
            self.assertEqual(self.design(self.glb(lumps(), *others))["notes"], [])

    def test_a_molecular_viewers_far_ion_stays(self):
        for generator, notes in (("", 1), ("Mol* 4.5", 0), ("UCSF ChimeraX 1.8", 0)):
            model = self.glb(lumps(), box([9, 0, 0], [9.1, 0.1, 0.1]), generator=generator)
            self.assertEqual(len(self.report("info", model)["notes"]), notes, generator)

    def test_a_stray_can_be_the_focus(self):
        model = self.glb(lumps(), box([20, 0, 0], [21, 1, 1]), names=["lumps", "crate"])
        np.testing.assert_allclose(
            self.design(model, "--focus", "crate")["subject"]["center"], [20.5, 0.5, 0.5], atol=0.01
        )

    def test_collision_and_invisible_meshes(self):
        shell = box([-2, -2, -2], [2, 2, 2])
        for name in ("UCX_Rock_00", "rock-colonly", "RockCollider", "collision_mesh.001"):
            model = self.glb(lumps(), shell, names=["rock", name])
            self.assertEqual(self.assert_frames_the_lumps(model, name)["counts"]["triangles"], len(lumps()[1]))
            self.assertEqual(self.design(model, "--keep-all")["bounds"]["max"], [2, 2, 2])
        self.assertEqual(self.design(self.glb(lumps(), shell, names=["rock", "collision damage"]))["notes"], [])
        self.assertEqual(self.design(self.glb(shell, names=["UCX_Rock"]))["notes"], [])
        clear = paint((1, 1, 1, 0)) | {"alphaMode": "BLEND"}
        self.assert_frames_the_lumps(self.glb(lumps(), floor(50), materials=[None, clear]), "invisible")


class Backdrops(SubjectCase):
    def test_a_floor_is_drawn_but_not_framed(self):
        for ground, write in itertools.product(
            [floor(10), floor(3e4), box([-9, -1.5, -9], [9, -1.3, 9])], [self.obj, self.glb]
        ):
            model = write(lumps(), ground)
            camera = self.assert_frames_the_lumps(model, "floor")["camera"]
            self.assertGreater(degrees_between(camera["position"], [0, 1, 0]), 40)
            self.assertEqual(self.picture(model)[-1, :, 3].min(), 255)

    def test_a_dome_neither_hides_nor_shades_the_subject(self):
        red = paint((0.8, 0.02, 0.02, 1))
        for radius, inward in [(30, True), (30, False), (6, True)]:
            model = self.glb(lumps(), ball(0, radius, inward), names=["lumps"], materials=[red])
            self.assert_frames_the_lumps(model, "backdrop")
            for focus in [(), ("--focus", "lumps")]:
                picture = self.picture(model, *focus)
                self.assertEqual(picture[..., 3].min(), 255)
                self.assertGreater(picture[28:36, 28:36, 0].mean(), 150)
                self.assertLess(picture[28:36, 28:36, 1].mean(), 90)

    def test_large_plain_parts_of_an_object_are_no_backdrops(self):
        door = box([-0.45, 0, -0.04], [0.45, 2, 0]), ball([0.35, 1, 0.04], 0.04)
        cupboard = box([-1, 0, -1], [1, 2, 0]), ball([0, 1, 0.03], 0.04)
        eyes = lumps(), ball([0.05, 0.1, 0.8], 0.03), ball([-0.05, 0.1, 0.8], 0.03)
        for meshes in [door, cupboard, eyes, (ball(), ball(0, 0.3))]:
            self.assertEqual(self.design(self.glb(*meshes))["notes"], [])


class Rooms(SubjectCase):
    def furniture(self, lift=0):
        points, faces = chair()
        return [(points @ turn_to(AXES[1]) + [x, lift, z], faces) for x in (-2, 0, 1.5) for z in (-1.5, 1)]

    def test_a_furnished_room_is_seen_from_within(self):
        report = self.design(self.glb(*walls([-3, 0, -2.5], [3, 2.6, 2.5]), *self.furniture()))
        self.assertEqual(report["subject"]["kind"], "room")
        self.assertTrue((np.abs(report["camera"]["position"]) < [3, 2.6, 2.5]).all())

    def test_lorries_crates_and_dioramas_are_seen_from_without(self):
        wheels = [box([x, 0, z], [x + 0.8, 0.8, z + 0.3]) for x in (-2.5, 1.5) for z in (-2.5, 2.2)]
        room = walls([-3, 0, -2.5], [3, 2.6, 2.5])
        lorry = [*walls([-3, 0.9, -2.5], [3, 3.2, 2.5]), *wheels, *self.furniture(0.9)]
        for meshes in [lorry, room, room[:-1] + self.furniture()]:
            self.assertGreater(np.linalg.norm(self.design(self.glb(*meshes))["camera"]["position"]), 8)


class Up(SubjectCase):
    def test_a_chair_stands_on_its_legs_and_is_seen_from_its_front(self):
        points, faces = chair()
        for up in AXES:
            report = self.design(self.obj((points @ turn_to(up), faces)))
            self.assertEqual(report["up"], up.tolist())
            self.assertEqual(len(report["notes"]), up[1] != 1)
            back = turn_to(up) @ np.subtract(report["camera"]["position"], report["camera"]["target"])
            self.assertLess(degrees_between(back, [0, 0.3, 1]), 60)
            self.assertLess(degrees_between(report["camera"]["up"], up), 45)

    def test_named_views_and_cuts_follow_a_clear_front(self):
        points, faces = chair()
        model = self.obj((points @ np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]]), faces))  # it faces +X
        for more, side in ((("--view", "front"), [1, 0, 0]), (("--view", "left"), [0, 0, -1])):
            camera = self.design(model, *more)["camera"]
            self.assertLess(degrees_between(np.subtract(camera["position"], camera["target"]), side), 1)
        camera = self.design(model, "--clip", "coronal")["camera"]
        self.assertLess(degrees_between(np.subtract(camera["position"], camera["target"]), [1, 0, 0]), 40)

    def test_naming_the_up_that_is_found_changes_nothing(self):
        points, faces = chair()
        points = points * [-1, 1, -1]  # it faces away from the usual front
        for up in AXES:
            model = self.obj((points @ turn_to(up), faces))
            for view in ((), ("--view", "front")):
                found, given = (
                    self.design(model, *view, *more)["camera"] for more in ((), ("--up", ",".join(map(str, up))))
                )
                for member in ("position", "target", "up"):
                    np.testing.assert_allclose(given[member], found[member], atol=1e-3, err_msg=f"{up} {view}")

    def test_a_long_tail_is_not_taken_for_a_neck(self):
        legs = [box([x, 0, z], [x + 0.15, 0.6, z + 0.15]) for x in (-0.35, 0.2) for z in (-0.7, 0.55)]
        body = ball([0, 0.95, 0], np.array([0.42, 0.5, 0.9]))
        head, tail = ball([0, 0.85, 1.05], 0.28), box([-0.03, 1.1, -1.7], [0.03, 1.16, -0.7])
        points, faces = joined(*legs, body, head, tail)
        for sign in (1, -1):
            model = self.obj((points * [sign, 1, sign], faces))
            for more in ((), ("--view", "front")):
                camera = self.design(model, *more)["camera"]
                self.assertGreater(sign * (camera["position"][2] - camera["target"][2]), 0)

    def test_a_stated_up_is_obeyed(self):
        lying = chair()[0] @ turn_to(AXES[2]), chair()[1]
        self.assertEqual(self.design(self.glb(lying))["up"], [0, 1, 0])
        report = self.design(self.obj(lying), "--up", "+Y")
        self.assertEqual((report["up"], report["notes"]), ([0, 1, 0], []))

    def test_a_shape_with_no_evidence_keeps_the_usual_axis(self):
        random = np.random.default_rng(4)
        for mesh in [lumps(), ball(), *((ball()[0] * random.uniform(0.4, 1, 3), ball()[1]) for _ in range(6))]:
            self.assertEqual(self.report("info", self.obj(mesh))["up"], [0, 1, 0])

    def test_a_floor_is_evidence(self):
        points, faces = joined(ball(), floor(10, -1))
        self.assertEqual(self.report("info", self.obj((points @ turn_to(AXES[2]), faces)))["up"], [0, 0, 1])


class View(SubjectCase):
    def test_it_is_the_same_whatever_the_picture(self):
        model = self.glb(chair())
        options = [(), ("--clay",), ("--resolution", "90,30"), ("--threads", 1)]
        cameras = [self.design(model, *more)["camera"] for more in options]
        backs = [np.subtract(camera["position"], camera["target"]) for camera in cameras]
        self.assertLess(max(degrees_between(back, backs[0]) for back in backs), 0.1)

    def test_an_open_scan_is_seen_from_outside(self):
        x, y = np.meshgrid(*[np.linspace(-1, 1, 28)] * 2)
        ripples, faces = 0.03 * np.sin(7 * x) * np.cos(5 * y), lumps()[1]
        for bulge, winding, side in ((0, 1, 1), (0, -1, -1), (1, 1, 1), (1, -1, 1), (-1, 1, -1), (-1, -1, -1)):
            with self.subTest(bulge=bulge, winding=winding):
                points = np.stack([ripples - bulge * (0.6 * x * x + 0.2 * y * y), 1.3 * y, -x], -1).reshape(-1, 3)
                camera = self.design(self.obj((points, faces[:, ::winding])), "--up", "+Y")["camera"]
                self.assertLess(degrees_between(np.subtract(camera["position"], camera["target"]), [side, 0, 0]), 60)

    def test_no_chain_hides_behind_another(self):
        plate = [("A", x, y, 0) for x in range(-21, 22, 3) for y in range(-15, 16, 3)]
        for side in (-1, 1):
            atoms = plate + [("A", x, y, 0.5) for _, x, y, _ in plate]
            atoms += [("B", x, y, 3 * side) for x in (-3, 0, 3) for y in (-3, 0, 3)]
            lines = [
                f"ATOM  {i + 1:5}  CA  ALA {chain}{i + 1:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C"
                for i, (chain, x, y, z) in enumerate(atoms)
            ]
            camera = self.design(self.write("complex.pdb", "\n".join(lines)))["camera"]
            self.assertGreater(side * camera["position"][2], 10)

    def test_a_rod_thinner_than_a_pixel(self):
        for size in ([0.002, 1, 0.002], [1, 0.002, 0.002]):
            covered = self.picture(self.obj(box([0, 0, 0], size)), "--resolution", "400,400")[..., 3] > 0
            self.assertGreater(max(covered.any(0).sum(), covered.any(1).sum()), 300)

    def test_a_part_on_a_vast_ground_fills_the_frame(self):
        model = self.glb(lumps(), floor(3e4), names=["lumps"], materials=[paint((1, 0, 0, 1))])
        picture = self.picture(model, "--focus", "lumps")
        self.assertGreater(np.mean(picture[..., 0] > 2 * picture[..., 1] + 20), 0.25)

    def test_a_buried_part_is_seen_through_an_opening(self):
        for casing in [ball(0, 1.4), box([-2, -2, -2], [2, 2, 2])]:
            model = self.glb(lumps(), casing, names=["lumps"], materials=[paint((1, 0, 0, 1))])
            self.assertIn("buried", self.design(model, "--focus", "lumps")["notes"][0])
            picture = self.picture(model, "--focus", "lumps")
            is_red = picture[..., 0] > 2 * picture[..., 1] + 20
            self.assertTrue(is_red[26:38, 26:38].all())
            self.assertGreater(np.mean(~is_red & (picture[..., 3] > 0)), 0.1)
