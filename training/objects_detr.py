"""Fetches a DETR detector from Hugging Face and writes it as an ONNX file for `--detector`."""

import argparse
import json
from pathlib import Path

import onnx
import torch
from transformers import AutoModelForObjectDetection


class Heads(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixel_values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        found = self.model(pixel_values=pixel_values)
        return found.logits, found.pred_boxes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default="facebook/detr-resnet-50", help="a name or a folder")
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480), metavar=("W", "H"))
    args = parser.parse_args()

    model = AutoModelForObjectDetection.from_pretrained(args.model, attn_implementation="eager")
    width, height = args.size
    with torch.no_grad():
        torch.onnx.export(
            Heads(model).eval(),
            (torch.zeros(1, 3, height, width),),
            args.out,
            input_names=["pixel_values"],
            output_names=["logits", "pred_boxes"],
            opset_version=17,
            dynamo=False,
        )
    exported = onnx.load(args.out)
    labels = model.config.id2label
    names = [labels.get(index, "N/A") for index in range(max(labels) + 1)]
    onnx.helper.set_model_props(exported, {"names": json.dumps(names)})
    onnx.save(exported, args.out)


if __name__ == "__main__":
    main()
