"""Each format of `--detections`, and each layout of `--detector`, through to the object."""

import itertools
import json

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from recordings import put
from runs import run

WIDTH, HEIGHT, FRAMES = 160, 120, 12
COLOUR = np.array([200, 100, 50])
BOX = np.array([40, 30, 100, 78])  # its top quarter is 3 m away, and the rest 2 m
MASK_BOTTOM = 42
OUTLINE = [40, 30, 100, 30, 100, MASK_BOTTOM, 40, MASK_BOTTOM]
NEAR_PART, MASKED_PART = [-0.2, 0, 2], [-0.3, -0.72, 3]
CHAIR, COCO_CHAIR = 56, 62


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    put(
        folder / "camera_info.yaml",
        f"image_width: {WIDTH}\nimage_height: {HEIGHT}\n"
        "camera_matrix: {rows: 3, cols: 3, data: [100, 0, 79.5, 0, 100, 59.5, 0, 0, 1]}\n"
        "distortion_model: plumb_bob\n"
        "distortion_coefficients: {rows: 1, cols: 5, data: [0, 0, 0, 0, 0]}\n",
    )
    depth = np.full((HEIGHT, WIDTH), 4 * 5000, np.uint16)
    depth[30:78, 40:100] = 2 * 5000
    depth[30:MASK_BOTTOM, 40:100] = 3 * 5000
    for kind, image in ("depth", depth), ("rgb", np.full((HEIGHT, WIDTH, 3), COLOUR, np.uint8)):
        rows = [f"{10 + k / 10} {kind}/{k:04}.png\n" for k in range(FRAMES)]
        put(folder / f"{kind}.txt", "".join(rows))
        for k in range(FRAMES):
            put(folder / f"{kind}/{k:04}.png", image)
    put(folder / "poses.txt", "".join(f"{10 + k / 10} 0 0 0 0 0 0 1\n" for k in range(FRAMES)))
    return folder


@pytest.fixture
def mapped(sigmaslam, recording, tmp_path):
    def go(*arguments, status=0):
        common = ("--poses", recording / "poses.txt", "--no-dense", "--threads", 1)
        return run(sigmaslam, recording, tmp_path / "out", *common, *arguments, status=status)

    return go


def expect(result, place=NEAR_PART, name="chair"):
    (found,) = result.objects
    assert found["class"] == name
    assert found["position"] == pytest.approx(place, abs=0.05)
    return found


def own(**extras):
    box = {"category_id": CHAIR, "score": 0.6, "bbox": BOX.tolist()} | extras
    return [{"file_name": f"{k:04}.png", "detections": [box]} for k in range(FRAMES)]


def coco(**extras):
    box = {"category_id": COCO_CHAIR, "score": 0.6, "bbox": [40, 30, 60, 48]} | extras
    return [{"image_id": k} | box for k in range(FRAMES)]


def runs_of_mask():
    mask = np.zeros((HEIGHT, WIDTH), int)
    mask[30:MASK_BOTTOM, 40:100] = 1
    return [len(list(same)) for _, same in itertools.groupby(mask.T.ravel())]


# What pycocotools.mask.encode() makes of that mask.
PACKED_RUNS = "nf4<\\3" + "0" * 117 + "RP7"


@pytest.mark.parametrize(
    ("entries", "place"),
    [
        (own(), NEAR_PART),
        (own(segmentation=[OUTLINE]), MASKED_PART),
        (coco(), NEAR_PART),
        (coco(segmentation=[]), NEAR_PART),
        (coco(segmentation={"size": [HEIGHT, WIDTH], "counts": runs_of_mask()}), MASKED_PART),
        (coco(segmentation={"size": [HEIGHT, WIDTH], "counts": PACKED_RUNS}), MASKED_PART),
    ],
)
def test_json(mapped, tmp_path, entries, place):
    expect(mapped("--detections", put(tmp_path / "d.json", json.dumps(entries))), place)


def test_a_coco_data_set_names_its_images_and_classes(mapped, tmp_path):
    data = {
        "annotations": [box | {"image_id": 100 + box["image_id"]} for box in coco(category_id=7)],
        "images": [{"id": 100 + k, "file_name": f"a/{k:04}.jpg"} for k in range(FRAMES)],
        "categories": [{"id": 7, "name": "crate"}],
    }
    expect(mapped("--detections", put(tmp_path / "d.json", json.dumps(data))), name="crate")


def test_class_scores_and_embeddings(mapped, tmp_path):
    entries = own(category_id=0, class_scores=[0.6, 0.4, 0], embedding=[1, 2, 3])
    classes = put(tmp_path / "classes.txt", "crate\nbin\ncone\n")
    file = put(tmp_path / "d.json", json.dumps(entries))
    found = expect(mapped("--detections", file, "--classes", classes), name="crate")
    assert list(found["class_probabilities"]) == ["bin", "crate"]
    assert 0.1 < found["class_probabilities"]["bin"] < 0.4


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("classes.txt", "# ours\nbin\n\nshelf #2  # the tall one\n"),
        ("classes.csv", '"bin";;\r\n"shelf #2";;\r\n'),
        ("classes.txt", "0  bin\n1  shelf #2\n7  cone\n"),
        ("classes.txt", "1: shelf #2\n2: cone\n"),
        ("data.yaml", "path: ../set\nnames:\n  0: bin\n  1: 'shelf #2'\n"),
        ("config.json", '{"id2label": {"1": "shelf #2", "0": "bin"}}'),
        ("classes.json", '["bin", "shelf #2"]'),
    ],
)
def test_forms_of_the_classes_file(mapped, tmp_path, file, text):
    boxes = put(tmp_path / "d.json", json.dumps(own(category_id=1)))
    expect(mapped("--detections", boxes, "--classes", put(tmp_path / file, text)), name="shelf #2")


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([own()[0] | {"file_name": f"cam{k}/0000.png"} for k in (0, 1)], "the same frame"),
        (coco(category_id=0), "--classes"),
        (coco(segmentation={"size": [WIDTH, HEIGHT], "counts": [19200]}), "not the picture's"),
        (coco(segmentation={"size": [HEIGHT, WIDTH], "counts": [5, 5]}), "has 10 pixels"),
        (coco(segmentation={"size": [HEIGHT, WIDTH], "counts": "o" * 99}), "garbled"),
        (own(segmentation=[[1, 2, 3]]), "polygon"),
        (own(class_scores=[0.5, 0.5]), "2 class_scores for 80 classes"),
        (own(embedding=[1, float("nan")]), "finite"),
        (own(embedding=[1, 2])[:3] + own(embedding=[1, 2, 3])[3:], "has 3 numbers"),
        ({"images": [], "annotations": coco()}, "not among"),
        ({"boxes": []}, "must be a list"),
    ],
)
def test_bad_json_is_refused(mapped, tmp_path, entries, cause):
    file = put(tmp_path / "d.json", json.dumps(entries))
    assert cause in mapped("--detections", file, status=2).stderr


def yolo(folder, row):
    for k in range(FRAMES):
        put(folder / f"{k:04}.txt", row)
    return folder


YOLO_BOX = "0.4375 0.45 0.375 0.4"
YOLO_OUTLINE = " ".join(map(str, np.divide(OUTLINE, [WIDTH, HEIGHT] * 4)))


@pytest.mark.parametrize(
    ("row", "place"),
    [
        (f"56 {YOLO_BOX}\n", NEAR_PART),
        (f"\ufeff56\t{YOLO_BOX} 0.9\r\n\r\n", NEAR_PART),
        (f"56 {YOLO_BOX} 0.9 17\n", NEAR_PART),
        (f"56 {YOLO_OUTLINE}\n", MASKED_PART),
        (f"56 {YOLO_OUTLINE} 0.9\n", MASKED_PART),
    ],
)
def test_yolo_text_files(mapped, tmp_path, row, place):
    expect(mapped("--detections", yolo(tmp_path / "labels", row)), place)


def test_a_yolo_folder_may_name_its_classes_and_must_hold_shares(mapped, tmp_path):
    put(yolo(tmp_path / "labels", f"1 {YOLO_BOX}") / "classes.txt", "bin\ncrate\n")
    expect(mapped("--detections", tmp_path), name="crate")
    message = mapped("--detections", yolo(tmp_path / "labels", "1 70 54 60 48"), status=2).stderr
    assert "0000.txt, line 1" in message and "share of the picture" in message


def test_a_yolo_data_set_names_its_classes_beside_the_labels(mapped, tmp_path):
    yolo(tmp_path / "labels", f"1 {YOLO_BOX}")
    put(tmp_path / "data.yaml", "nc: 2\nnames: [bin, crate]\n")
    expect(mapped("--detections", tmp_path), name="crate")


SIDE = 64  # of the models' input; the picture is padded by 8 rows above and below
CELLS = 8 * 8 + 4 * 4 + 2 * 2
CORNERS = BOX * 0.4 + [0, 8, 0, 8]
PIXELS = [*(CORNERS[:2] + CORNERS[2:]) / 2, *(CORNERS[2:] - CORNERS[:2])]
SHARES = [0.4375, 0.45, 0.375, 0.4]
UNIT = COLOUR / 255
IMAGENET = (UNIT - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]


def model(path, expected, outputs, names=None, extra_input=None):
    """Gives `outputs` if its input's middle pixel is `expected`, and else zeros."""
    constants = {"expected": np.float32(expected).reshape(1, 3, 1, 1), "most": np.float32(0.02)}
    constants |= {"from": np.array([32, 32]), "to": np.array([33, 33]), "axes": np.array([2, 3])}
    nodes = [
        helper.make_node("Slice", ["images", "from", "to", "axes"], ["pixel"]),
        helper.make_node("Sub", ["pixel", "expected"], ["gap"]),
        helper.make_node("ReduceL1", ["gap"], ["size"], keepdims=0),
        helper.make_node("Less", ["size", "most"], ["is_right"]),
        helper.make_node("Cast", ["is_right"], ["gain"], to=onnx.TensorProto.FLOAT),
        *(helper.make_node("Mul", ["gain", f"{name}_values"], [name]) for name in outputs),
    ]
    constants |= {f"{name}_values": np.float32(values)[None] for name, values in outputs.items()}
    floats = onnx.TensorProto.FLOAT
    inputs = [helper.make_tensor_value_info("images", floats, ["batch", 3, SIDE, SIDE])]
    graph = helper.make_graph(
        nodes,
        "detector",
        inputs + ([helper.make_tensor_value_info(*extra_input)] if extra_input else []),
        [helper.make_tensor_value_info(name, floats, None) for name in outputs],
        [numpy_helper.from_array(np.asarray(values), name) for name, values in constants.items()],
    )
    made = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    if names:
        helper.set_model_props(made, {"names": names})
    onnx.save(made, path)
    return path


def table(count, *rows, fill=0):
    values = np.full((count, len(rows[0])), fill, float)
    values[: len(rows)] = rows
    return values


def scores(count, label, high=0.9, low=0):
    return [high if index == label else low for index in range(count)]


def detr(classes, label):
    return {"logits": table(5, scores(classes, label, 3, -9), fill=-9), "boxes": table(5, SHARES)}


def yolo_with_masks():
    prototypes = np.full((2, SIDE, SIDE), -1)
    prototypes[1, : round(8 + 0.4 * MASK_BOTTOM)] = 1
    return {"out": table(CELLS, [*PIXELS, *scores(80, CHAIR), 0, 2]).T, "prototypes": prototypes}


def yolox():
    values = np.zeros((CELLS, 85))
    offsets = [PIXELS[0] / 16 - 2, PIXELS[1] / 16 - 1, *np.log(np.divide(PIXELS[2:], 16))]
    values[64 + 1 * 4 + 2] = [*offsets, 0.9, *scores(80, CHAIR)]
    return {"out": values}


V8_ROW = [*PIXELS, *scores(80, CHAIR)]
V8_REPEAT = [PIXELS[0] + 4, *PIXELS[1:], *scores(80, CHAIR, 0.8)]
LAYOUTS = {
    "DETR": (IMAGENET, detr(92, COCO_CHAIR)),
    "Deformable DETR": (IMAGENET, detr(91, COCO_CHAIR)),
    "RT-DETR": (UNIT, detr(80, CHAIR)),
    "RT-DETR in one table": (UNIT, {"out": table(30, [*SHARES, *scores(80, CHAIR)])}),
    "YOLOv5": (UNIT, {"out": table(3 * CELLS, [*PIXELS, 0.9, *scores(80, CHAIR)])}),
    "YOLOv8": (UNIT, {"out": table(CELLS, V8_REPEAT, V8_ROW, [np.nan] * 84).T}),
    "YOLOv8 with masks": (UNIT, yolo_with_masks()),
    "YOLOv10": (UNIT, {"out": table(30, [*CORNERS, 0.9, CHAIR], [*CORNERS, 0.9, 1e9])}),
    "YOLOX": (COLOUR[::-1], yolox()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_detector_layouts(mapped, tmp_path, layout):
    result = mapped("--detector", model(tmp_path / "m.onnx", *LAYOUTS[layout]))
    found = expect(result, MASKED_PART if "masks" in layout else NEAR_PART)
    assert found["observations"] == FRAMES


def test_a_detectors_classes_input_and_rate(mapped, tmp_path):
    outputs = {"out": table(CELLS, [*PIXELS, 0.1, 0.9]).T}
    path = model(tmp_path / "m.onnx", UNIT, outputs, "{0: 'bin', 1: \"worker's crate\"}")
    expect(mapped("--detector", path), name="worker's crate")
    classes = put(tmp_path / "classes.txt", "a\nb\n")
    slowly = ("--set", "objects.detector_rate=5")
    found = expect(mapped("--detector", path, "--classes", classes, *slowly), name="b")
    assert found["observations"] == FRAMES / 2
    assert mapped("--detector", path, "--set", "objects.detector_input=imagenet").objects == []

    mask = ("pixel_mask", onnx.TensorProto.INT64, ["batch", 64, 64])
    path = model(tmp_path / "m.onnx", IMAGENET, detr(4, 1), '["a", "b", "c"]', mask)
    expect(mapped("--detector", path), name="b")


def test_a_model_that_is_no_detector_is_refused(mapped, tmp_path):
    path = tmp_path / "m.onnx"
    assert str(path) in mapped("--detector", path, status=2).stderr
    assert str(path) in mapped("--detector", put(path, "<html>"), status=2).stderr
    model(path, UNIT, {"out": table(CELLS, [*PIXELS, 0.1, 0.9, 0]).T[:, :50]})
    message = mapped("--detector", path, status=2).stderr
    assert "out [1, 7, 50]" in message and "--classes" in message
    model(path, UNIT, detr(80, CHAIR), extra_input=("sizes", onnx.TensorProto.INT64, [1, 2]))
    assert "sizes" in mapped("--detector", path, status=2).stderr
