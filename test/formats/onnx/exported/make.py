"""Writes the .onnx files in this folder: tiny networks with random weights, from real exporters.

    python make.py torch    # needs torch, torchvision, onnxscript and onnxruntime
    python make.py keras    # needs tensorflow and tf2onnx
"""

import os
import sys

import onnx

os.chdir(os.path.dirname(os.path.abspath(__file__)))


def drop_notes(path):
    """The dynamo exporter records stack traces, which name folders of the machine that ran it."""
    model = onnx.load(path, load_external_data=False)
    graph = model.graph
    for part in [graph, *graph.node, *graph.input, *graph.output, *graph.value_info]:
        del part.metadata_props[:]
        part.doc_string = ""
    onnx.save(model, path)


def from_torch():
    import torch
    import torch.nn.functional as F
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from torch import nn
    from torchvision.ops import nms

    class Segmenter(nn.Module):
        def __init__(self):
            super().__init__()
            self.stem = nn.Sequential(nn.Conv2d(3, 8, 3, 2, 1), nn.BatchNorm2d(8), nn.Hardswish())
            self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(8, 8, 1), nn.Hardsigmoid())
            self.branch = nn.Sequential(nn.Conv2d(4, 4, 3, padding=1, groups=4), nn.SiLU())
            self.up = nn.Sequential(nn.GroupNorm(2, 8), nn.ConvTranspose2d(8, 8, 2, 2))

        def forward(self, x):
            y = self.stem(x)
            kept, changed = (y * self.gate(y)).chunk(2, 1)
            y = torch.cat([kept, self.branch(F.pad(changed, (1, 1, 1, 1), "reflect"))[..., 1:-1, 1:-1]], 1)
            y = F.pixel_shuffle(self.up(y), 2)
            return F.interpolate(y, size=x.shape[2:], mode="bilinear").softmax(1)

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.norm, self.qkv, self.out = nn.LayerNorm(8), nn.Linear(8, 24), nn.Linear(8, 8)

        def forward(self, x, mask):
            batch, length, _ = x.shape
            q, k, v = self.qkv(self.norm(x)).reshape(batch, length, 3, 2, 4).permute(2, 0, 3, 1, 4)
            y = F.scaled_dot_product_attention(q, k, v, mask)
            return x + F.gelu(self.out(y.transpose(1, 2).flatten(2)))

    class Encoder(nn.Module):
        def __init__(self):
            super().__init__()
            self.words, self.places = nn.Embedding(20, 8), nn.Embedding(16, 8)
            self.blocks = nn.ModuleList([Block(), Block()])

        def forward(self, ids):
            x = self.words(ids) + self.places(torch.arange(ids.shape[1]))
            mask = ((ids == 0) * -1e4)[:, None, None, :].expand(-1, 1, ids.shape[1], -1)
            for block in self.blocks:
                x = block(x, mask)
            return F.normalize(x.mean(1), dim=-1)

    class Listener(nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = nn.Conv1d(1, 4, 8, 4)
            self.lstm, self.gru = nn.LSTM(4, 3, bidirectional=True), nn.GRU(6, 2)

        def forward(self, x):
            y = F.max_pool1d(self.conv(x[:, None]).abs(), 2).permute(2, 0, 1)
            return self.gru(self.lstm(y)[0])[0]

    class Detector(nn.Module):
        def forward(self, x):
            x = x[x[:, 4] > 0]
            boxes = torch.cat([x[:, :2], x[:, :2] + x[:, 2:4].exp()], 1)
            return boxes[nms(boxes, x[:, 4], 0.3)]

    def export(name, module, x, axes, opset, **options):
        torch.manual_seed(0)
        if options.setdefault("dynamo", False):
            options["dynamic_shapes"] = (axes,)
        else:
            options["dynamic_axes"] = {"x": axes}
        options.setdefault("external_data", False)
        names = {"input_names": ["x"], "output_names": ["y"]}
        torch.onnx.export(module().eval(), (x,), name, opset_version=opset, **names, **options)
        drop_notes(name)

    image, ids = torch.zeros(2, 3, 12, 16), torch.ones(2, 5, dtype=torch.int64)
    plane, text = {0: "batch", 2: "height", 3: "width"}, {0: "batch", 1: "length"}
    export("segmenter-script.onnx", Segmenter, image, plane, 11, keep_initializers_as_inputs=True)
    export("segmenter-dynamo.onnx", Segmenter, image, plane, 21, dynamo=True, external_data=True)
    export("encoder-functions.onnx", Encoder, ids, text, 16, export_modules_as_functions={Block})
    export("encoder-dynamo.onnx", Encoder, ids, text, 23, dynamo=True)
    export("listener-script.onnx", Listener, torch.zeros(1, 64), text, 14)
    export("detector-script.onnx", Detector, torch.ones(6, 5), {0: "boxes"}, 17)
    halves = convert_float_to_float16(onnx.load("segmenter-dynamo.onnx"), keep_io_types=False)
    onnx.save(halves, "segmenter-float16.onnx")


def from_keras():
    import keras
    import tensorflow as tf
    import tf2onnx
    from keras import layers

    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            layers.Conv2D(4, 3, 2, "same", activation="relu6"),
            layers.DepthwiseConv2D(3, padding="same", depth_multiplier=2),
            layers.BatchNormalization(),
            layers.UpSampling2D(interpolation="bilinear"),
            layers.AveragePooling2D(3, 2, "same"),
            layers.GlobalMaxPooling2D(),
            layers.Dense(3, "softmax"),
        ]
    )
    model.build((None, None, None, 3))
    signature = [tf.TensorSpec((None, None, None, 3), name="x")]
    function = tf.function(lambda x: {"y": model(x)})
    tf2onnx.convert.from_function(function, signature, opset=13, output_path="classifier-keras.onnx")


{"torch": from_torch, "keras": from_keras}[sys.argv[1]]()
