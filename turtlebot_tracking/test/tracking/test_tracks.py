"""Association and identity on made-up detections, with no network."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from tracking_models.embedding import PartEmbedder
from tracking_models.gallery import Gallery, similarities
from tracking_util.boxes import Box
from tracking_util.pose import Pose
from tracking_util.settings import build
from turtlebot_tracking.sensing.camera import CameraSettings
from turtlebot_tracking.sensing.ranging import Fix
from turtlebot_tracking.tracking.frames import Detections, Frame, Framer, Person
from turtlebot_tracking.tracking.identity.bayes_filter import Identity
from turtlebot_tracking.tracking.people.association import best_assignment, outcomes
from turtlebot_tracking.tracking.people.finder import share_shown
from turtlebot_tracking.tracking.people.floor_track import FloorTrack
from turtlebot_tracking.tracking.people.tracks import Tracks
from turtlebot_tracking.tracking.settings import PeopleSettings

RED, BLUE, GREEN = (np.tile(colour, (2, 1)) for colour in np.eye(3, dtype=np.float32))
SETTINGS, SIMILARITY = PeopleSettings(), PartEmbedder.similarity


def person(x, clothes, place=None):
    return Person(Box(x, 100, 60, 170), 0.8, clothes, [Fix(np.array(place))] if place else [])


@pytest.fixture
def frame(render):
    """With depth."""
    framer = Framer()
    framer.odometry.add(0, Pose())
    framer.add_depth(0, render(), None, CameraSettings())
    return framer.frame(0, np.zeros((480, 640, 3), np.uint8), None)


class Scene:
    """The first person of the first frame is the target."""

    def __init__(self, *people):
        self.tracks, self.time = Tracks(SETTINGS, SIMILARITY), 0.0
        matches = self.tracks.update(self._found(people, 0))
        self.identity = Identity(self.tracks, matches[0].track, matches, SETTINGS)

    def _found(self, people, shift):
        return Detections(Frame(self.time, None), list(people), np.array([shift, 0.0]))

    def see(self, *people, shift=0):
        """Which of them is reported as the target, if any."""
        self.time += 0.1
        found = self._found(people, shift)
        own = self.identity.update(found, self.tracks.update(found))
        return own and next(n for n, one in enumerate(people) if one is own.track.person)


@given(st.lists(st.booleans(), min_size=30, max_size=30), st.sampled_from([RED, BLUE]))
def test_people_who_cross_keep_their_ids_in_any_order_of_detections(swaps, other):
    scene = Scene(person(100, RED), person(410, other))
    for step, swap in enumerate(swaps, 1):
        people = [person(100 + 10 * step, RED), person(410 - 10 * step, other)]
        reported = scene.see(*people[:: -1 if swap else 1])
    assert reported == swap
    assert [track.id for track in scene.tracks.live] == [1, 2]


def test_the_cameras_turn_does_not_hand_the_track_to_a_look_alike():
    scene = Scene(person(100, RED), person(250, RED))
    scene.see(person(100, RED), person(250, RED))
    assert scene.see(person(100, RED), person(-50, RED), shift=-150) == 1


def test_depth_tells_look_alikes_apart_where_the_image_cannot():
    scene = Scene(person(100, RED, (2, 0)), person(110, RED, (3.2, 0)))
    assert scene.see(person(100, RED, (3.2, 0)), person(110, RED, (2, 0))) == 1


def test_a_stranger_who_steps_into_the_targets_place_is_never_reported():
    scene = Scene(person(200, RED), person(400, BLUE))
    for x in range(390, 200, -10):
        scene.see(person(200, RED), person(x, BLUE))
    assert [scene.see(person(200, BLUE)) for _ in range(60)] == [None] * 60


def test_the_target_is_adopted_elsewhere_after_an_absence_and_keeps_their_id():
    scene = Scene(person(100, RED), person(400, BLUE))
    assert [scene.see(person(400, BLUE), person(100, GREEN)) for _ in range(50)] == [None] * 50
    reported = [scene.see(person(400, BLUE), person(550, RED)) for _ in range(5)]
    assert (reported[-1], scene.identity.target.id) == (1, 1)


@pytest.mark.parametrize("known", [False, True])
def test_when_two_explanations_are_close_there_is_no_target(known):
    scene = Scene(person(100, RED), *[person(400, RED)] * known)
    for _ in range(50):
        scene.see()
    candidates = [person(300, RED)] if known else [person(300, RED), person(500, RED)]
    assert [scene.see(*candidates) for _ in range(50)] == [None] * 50


def test_a_full_gallery_keeps_its_first_view_and_its_rare_ones():
    gallery = Gallery(RED, 4)
    for view in [BLUE, *[GREEN] * 20]:
        gallery.add(view)
    assert np.array_equal(gallery.views, [RED, BLUE, GREEN, GREEN])
    found = similarities([gallery, Gallery(BLUE, 4)], np.stack([GREEN, BLUE]), SIMILARITY)
    assert found == pytest.approx(np.array([[2 / 3, 1 / 3], [0, 1]]), abs=0.01)


def test_a_track_does_not_slide_step_by_step_on_to_whoever_walks_in_front():
    scene = Scene(person(200, RED))
    for share in np.linspace(0, 1, 8):
        mixed = (1 - share) * RED + share * BLUE
        weak = Person(Box(200, 100, 60, 170), 0.35, mixed / np.linalg.norm(mixed[0]), [])
        scene.see(weak)
    assert [scene.see(person(200, BLUE)) for _ in range(20)][5:] == [None] * 15
    assert [scene.see(person(200, RED), person(300, BLUE)) for _ in range(5)][-1] == 0


def test_one_look_alike_does_not_keep_the_target_from_being_found_again():
    similar, changed = 0.9 * RED + 0.436 * BLUE, 0.85 * RED + 0.527 * GREEN
    scene = Scene(person(100, RED), person(400, similar))
    for _ in range(30):
        scene.see(person(100, RED), person(400, similar))
    for _ in range(40):
        scene.see(person(400, similar))
    assert [scene.see(person(400, similar), person(600, changed)) for _ in range(20)][-1] == 1


@pytest.mark.parametrize("top", [0, 30])
@pytest.mark.parametrize(
    ("reach", "likeness", "adopted"),
    [(0.65, 0.83, False), (3.0, 0.85, True), (0.65, 0.9, False), (0.65, 0.94, True)],
)
def test_shins_must_be_more_alike_than_a_whole_person(frame, reach, likeness, adopted, top):
    scene, fixes = Scene(person(100, RED)), [Fix(np.array([reach, 0]))]
    for _ in range(30):
        scene.see(person(100, RED))
    box = frame.surroundings.box_at(fixes[0].place, 0.5, 1.7).clipped((480, 640))
    box = Box.between(box.x, box.y + top, box.right, box.bottom)
    clothes = likeness * RED + np.sqrt(1 - likeness**2) * BLUE
    newcomer = Person(box, 0.8, clothes, fixes, share_shown(box, frame, fixes))
    for step in range(100, 200):
        found = Detections(replace(frame, time=step / 10), [newcomer], np.zeros(2))
        own = scene.identity.update(found, scene.tracks.update(found))
    assert (own is not None) == adopted
    assert scene.identity.probabilities[scene.tracks.live[0].id] > 0.5


def test_a_place_that_a_passer_by_has_drawn_towards_them_is_not_believed(frame):
    track, passer_by = FloorTrack(0, Fix(np.array([1.25, 0])), SETTINGS), np.array([0.75, 0.1])
    assert track.is_hidden(frame, Fix(np.array([0.95, 0])), [passer_by])
    assert not track.is_hidden(frame, Fix(np.array([1.22, 0])), [passer_by])
    assert not track.is_hidden(frame, Fix(np.array([0.95, 0])), [np.array([1.0, 0])])


def test_a_weak_second_box_round_the_target_casts_no_doubt():
    whole = person(100, RED, (2, 0))
    scene, second = Scene(whole), replace(whole, box=whole.box.moved(4, 6), score=0.3)
    scene.time += 0.9
    (match,) = scene.tracks.update(
        Detections(Frame(scene.time, None), [whole, second], np.zeros(2))
    )
    assert match.margin > SETTINGS.adoption


def test_a_track_whose_matches_are_all_doubtful_still_gets_a_fresh_place(frame):
    near = person(290, RED, (2, 0))
    track = Scene(near).tracks.live[0]
    for step in range(1, 30):
        track.update(replace(frame, time=step / 10), near, [], is_doubtful=True)
        assert step / 10 - track.on_floor.time < 1.2


def test_somebody_who_has_always_looked_the_same_is_not_continued_by_a_faint_likeness():
    scene = Scene(person(100, RED, (1.4, 0)))
    for _ in range(30):
        scene.see(person(100, RED, (1.4, 0)))
    faint = replace(person(160, 0.64 * RED + 0.768 * BLUE, (1.3, 0.4)), score=0.35)
    assert [scene.see(faint) for _ in range(10)] == [None] * 10


def test_a_likely_newcomer_has_a_high_probability_before_they_are_adopted(frame):
    scene = Scene(person(100, RED), person(400, BLUE))
    people = [person(500, 0.7 * RED + 0.714 * GREEN), person(200, BLUE)]
    found = Detections(replace(frame, time=5), people, np.zeros(2))
    assert scene.identity.update(found, scene.tracks.update(found)) is None
    newcomer, stranger = sorted(scene.tracks.live, key=lambda track: -track.person.box.x)
    probabilities = scene.identity.probabilities
    assert probabilities[newcomer.id] > 10 * probabilities[stranger.id]


def test_a_view_is_not_learnt_while_a_stranger_who_was_close_by_goes_undetected():
    target, stranger = person(100, RED, (1.2, 0)), person(200, BLUE, (1.1, 0.4))
    scene = Scene(target, stranger)
    for _ in range(5):
        scene.see(target, stranger)
    for share in np.linspace(0, 0.6, 12):
        scene.see(person(100, np.sqrt(1 - share**2) * RED + share * BLUE, (1.2, 0)))
    assert similarities([scene.identity.target.gallery], BLUE[None], SIMILARITY).item() < 0.05


@given(st.integers(0, 6), st.integers(0, 6), st.integers(0, 999))
def test_the_assignment_is_as_good_as_scipys(tracks, people, seed):
    odds = np.random.default_rng(seed).normal(0, 4, (tracks, people)).round()
    best = odds.clip(0)[linear_sum_assignment(odds.clip(0), maximize=True)].sum()
    assert best_assignment(odds)[0] == best


@pytest.mark.parametrize(("gap", "adopted"), [(0.5, False), (5.0, True)])
def test_a_twin_who_appears_where_the_target_cannot_yet_be_is_a_stranger(frame, gap, adopted):
    target = person(50, RED, (3, 1.6))
    scene = Scene(target)
    twin = person(550, 0.88 * RED + 0.475 * BLUE, (3, -1.6))
    for time, seen in [(0.1, target), *((gap + step / 10, twin) for step in range(80))]:
        found = Detections(replace(frame, time=time), [seen], np.zeros(2))
        own = scene.identity.update(found, scene.tracks.update(found))
    assert (own is not None) == adopted


def test_a_stray_box_on_the_target_does_not_become_their_rival():
    scene, arm = Scene(person(100, RED)), replace(person(170, RED), score=0.45)
    for people in [[person(100, RED)]] * 10 + [[person(100, RED), arm]] + [[]] * 50:
        scene.see(*people)
    assert [scene.see(person(400, RED)) for _ in range(10)][-1] == 0


def test_a_wrong_last_place_does_not_make_the_target_a_stranger(frame):
    misranged, true = person(50, RED, (3, 1.6)), person(550, RED, (3, -1.6))
    scene = Scene(misranged)
    for time, seen in [(0.1, misranged), *((0.5 + step / 10, true) for step in range(40))]:
        found = Detections(replace(frame, time=time), [seen], np.zeros(2))
        own = scene.identity.update(found, scene.tracks.update(found))
    assert own is not None


def test_a_track_that_has_slid_on_to_a_similar_stranger_yields_to_the_target_beside_it():
    scene, similar = Scene(person(200, RED)), 0.8 * RED + 0.6 * BLUE
    for _ in range(30):
        scene.see(person(200, RED))
    reported = [scene.see(person(200, similar), person(600, RED)) for _ in range(15)]
    assert 0 not in reported
    assert reported[-1] == 1


@pytest.mark.parametrize(("likeness", "adopted"), [(0.8, False), (0.92, True)])
def test_a_long_look_at_a_fair_likeness_does_not_add_up_to_the_target(frame, likeness, adopted):
    scene = Scene(person(200, RED))
    for _ in range(30):
        scene.see(person(200, RED))
    newcomer = person(400, likeness * RED + np.sqrt(1 - likeness**2) * BLUE)
    for step in range(100, 200):
        found = Detections(replace(frame, time=step / 10), [newcomer], np.zeros(2))
        own = scene.identity.update(found, scene.tracks.update(found))
    assert (own is not None) == adopted


@given(st.integers(0, 999))
def test_the_probabilities_never_add_up_to_more_than_one(seed):
    random, scene = np.random.default_rng(seed), Scene(person(200, RED), person(300, BLUE))
    for _ in range(15):
        clothes = random.dirichlet([0.5] * 3, random.integers(0, 4)) ** 0.5
        scene.see(*(person(random.uniform(150, 350), np.tile(one, (2, 1))) for one in clothes))
        chances = list(scene.identity.probabilities.values())
        assert min(chances, default=0) >= 0
        assert sum(chances) <= 1 + 1e-9


def test_two_tracks_that_fit_one_detection_alike_share_it():
    assert outcomes(np.array([[9.0], [9.0]]), 0) == pytest.approx([0.5, 0.5])
    assert outcomes(np.array([[9.0, 5.0], [9.0, -9.0]]), 0)[1] > 0.98


@pytest.mark.parametrize("pause", [5, 1e3, 1e6])
def test_the_target_is_remembered_through_a_pause_of_any_length(frame, pause):
    scene = Scene(person(100, RED, (2, 0)))
    for step in range(10):
        people = [person(100, BLUE, (2, 0)), person(500, RED, (3, -1))]
        found = Detections(replace(frame, time=pause + step / 10), people, np.zeros(2))
        own = scene.identity.update(found, scene.tracks.update(found))
    assert own.track.person is people[1]


def test_settings_that_are_no_more_are_passed_over():
    released = {"returning_person": 0.62, "continuity": 0.7, "certainty": 10, "support_timeout": 1}
    assert build(PeopleSettings, released) == SETTINGS


def test_a_robot_is_not_told_of_a_view_that_shows_somebody_else_in_the_targets_place(frame):
    scene, place, reported = Scene(person(100, RED, (1.0, 0))), (1.0, 0), []
    for step, clothes in enumerate([RED] * 10 + [0.62 * RED + 0.785 * BLUE] * 2 + [RED], 1):
        found = Detections(replace(frame, time=step / 10), [person(100, clothes, place)], (0, 0))
        reported.append(scene.identity.update(found, scene.tracks.update(found)) is not None)
        assert scene.identity.is_sure
    assert reported[-4:] == [True, False, False, True]


@pytest.mark.parametrize(("last_seen_at", "is_found"), [(1500, True), (330, False)])
def test_a_look_alike_casts_doubt_only_where_they_can_have_got_to(last_seen_at, is_found):
    similar, between = 0.75 * RED + 0.66 * BLUE, 0.93 * RED + 0.368 * BLUE
    scene = Scene(person(100, RED), person(last_seen_at, similar))
    for step in range(35):
        scene.see(*[person(100, RED)] * (step < 10), person(last_seen_at, similar))
    for _ in range(5):
        scene.see()
    assert ([scene.see(person(300, between)) for _ in range(5)][-1] == 0) == is_found
