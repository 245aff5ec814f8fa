"""Gazebo's one walking mesh, made into people of different height, build and clothes."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import cv2
import numpy as np

from tracking_simulation.people.appearance import STOUTEST, Appearance, Colour
from tracking_util.arrays import Array, Image

COLLADA = "http://www.collada.org/2005/11/COLLADASchema"
NAMES = {"": COLLADA}
PARTS = ("eyes-white", "eyes-brown", "eyes-black", "skin-mat", "sweater-green", "jeans-blue")
SKIN, TOP, TROUSERS, SHOES = 3, 4, 5, 6
EYES = [(0.62, 0.62, 0.64), (0.2, 0.08, 0.04), (0.0, 0.0, 0.0)]
SHOE_HEIGHT = 0.1  # m
DETAIL = 0.015  # m; closer corners are merged, since the hands and the face have far too many
TILE = 256  # px of texture for each part
EFFECT = f"""<profile_COMMON xmlns="{COLLADA}">
  <newparam sid="surface"><surface type="2D"><init_from>clothes</init_from></surface></newparam>
  <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
  <technique sid="common"><lambert>
    <diffuse><texture texture="sampler" texcoord="UVTex"/></diffuse>
  </lambert></technique>
</profile_COMMON>"""
IMAGES = (
    f'<library_images xmlns="{COLLADA}"><image id="clothes"><init_from/></image></library_images>'
)


def write_person(source: Path, person: Appearance, path: Path) -> None:
    """Also writes the texture beside `path`."""
    ElementTree.register_namespace("", COLLADA)
    tree = ElementTree.parse(source)
    root = tree.getroot()
    _remodel(_one(root, "mesh"), person)
    _scale(root, person.scale)
    _one(root, "effect[@id='skin-mat-effect']")[:] = [ElementTree.fromstring(EFFECT)]
    root.insert(1, ElementTree.fromstring(IMAGES))
    _one(root, "image/init_from").text = path.with_suffix(".png").name
    cv2.imwrite(str(path.with_suffix(".png")), _texture(person))
    tree.write(path, xml_declaration=True, encoding="utf-8")


def _one(element: Element, path: str) -> Element:
    return element.findall(f".//{path}", NAMES)[0]


def _numbers(element: Element) -> Array:
    return np.array((element.text or "").split(), float)


def _store(element: Element, values: Array) -> None:
    element.text = " ".join(f"{value:.7g}" for value in values.ravel().tolist())


def _triangles(polygons: Element) -> Array:
    """(n, 3, 2): each corner's index of position and of normal."""
    sizes = _numbers(_one(polygons, "vcount")).astype(int)
    corners = _numbers(_one(polygons, "p")).astype(int).reshape(-1, 3)[:, :2]
    starts = np.cumsum(sizes) - sizes
    fans = [starts[sizes > k + 1, None] + (0, k, k + 1) for k in range(1, sizes.max() - 1)]
    return corners[np.vstack(fans)]


def _remodel(mesh: Element, person: Appearance) -> None:
    """All parts become one, with one texture, which also renders faster."""
    positions, normals, uvs = mesh.findall(".//float_array", NAMES)
    lists = [_one(mesh, f"polylist[@material='{part}']") for part in PARTS]
    pieces = [_triangles(polygons) for polygons in lists]
    parts, triangles = np.repeat(range(len(PARTS)), list(map(len, pieces))), np.vstack(pieces)
    points = _numbers(positions).reshape(-1, 3)
    above_soles = points[:, 2] - points[:, 2].min()
    if person.shoes:
        parts[(parts == SKIN) & (above_soles[triangles[..., 0]].mean(1) < 2 * SHOE_HEIGHT)] = SHOES
    _, kept, merged = np.unique(np.rint(points / DETAIL), True, True, axis=0)
    triangles[..., 0] = kept[merged.ravel()][triangles[..., 0]]
    whole = (triangles[..., 0] != np.roll(triangles[..., 0], 1, 1)).all(1)
    parts, triangles = parts[whole], triangles[whole]
    clothed = triangles[(parts == TOP) | (parts == TROUSERS)].reshape(-1, 2)
    outwards = _numbers(normals).reshape(-1, 3)[clothed[:, 1]] * (1, 1, 0)
    points[clothed[:, 0]] += STOUTEST * person.build * outwards
    _store(positions, points)

    corners = points[triangles[..., 0]]
    across = 0.5 + 0.45 * (corners[..., 0] + corners[..., 1]).clip(-1, 1)
    up = 0.05 + 0.9 * above_soles[triangles[..., 0]] / above_soles.max()
    places = np.stack([(parts[:, None] + across) / (SHOES + 1), up], -1).reshape(-1, 2)
    places, place_of = np.unique(places.round(5), axis=0, return_inverse=True)
    _store(uvs, places)
    uvs.set("count", str(places.size))
    mesh.findall(".//accessor", NAMES)[2].set("count", str(len(places)))
    only = lists.pop(SKIN)
    only.set("count", str(len(triangles)))
    _store(_one(only, "vcount"), np.full(len(triangles), 3))
    _store(_one(only, "p"), np.column_stack([triangles.reshape(-1, 2), place_of.ravel()]))
    for polygons in lists:
        mesh.remove(polygons)


def _scale(root: Element, scale: float) -> None:
    positions = _one(root, "mesh//float_array")
    _store(positions, scale * _numbers(positions))
    holders = [*root.iterfind(".//matrix", NAMES), _one(root, "bind_shape_matrix")]
    arrays = root.iterfind(".//float_array", NAMES)
    holders += [a for a in arrays if a.get("id", "").endswith(("output-array", "poses-array"))]
    for holder in holders:
        matrices = _numbers(holder).reshape(-1, 4, 4)
        matrices[:, :3, 3] *= scale
        _store(holder, matrices)


def _cloth(colour: Colour, pattern: str) -> Array:
    random = np.random.default_rng(np.rint(1000 * np.array(colour)).astype(int))
    rows, columns = np.indices((TILE, TILE)) // random.integers(4, 10) % 2
    blots = cv2.resize(random.random((40, 40)), (TILE, TILE), interpolation=cv2.INTER_CUBIC) > 0.55
    shares = {"plain": 0 * rows, "stripes": rows, "checks": (rows + columns) / 2, "blotches": blots}
    second = (np.array(colour) * random.uniform(1.5, 3) + random.uniform(0, 0.08, 3)).clip(0, 1)
    return colour + shares[pattern][..., None] * (second - colour)


def _texture(person: Appearance) -> Image:
    tiles = [_cloth(colour, "plain") for colour in (*EYES, person.skin)]
    tiles.append(_cloth(person.top, person.top_pattern))
    tiles.append(_cloth(person.trousers, person.trousers_pattern))
    tiles.append(_cloth(person.shoes or person.skin, "plain"))
    return np.rint(255 * np.hstack(tiles)[..., ::-1] ** (1 / 2.2)).astype(np.uint8)
