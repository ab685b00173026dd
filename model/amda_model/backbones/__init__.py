"""The table of backbones. It needs no MindSpore; the cells, in the modules beside it, do."""

from dataclasses import dataclass

from amda_core.errors import AmdaError

SIDE = 224  # every backbone sees the whole photo, squashed to this many pixels a side

Channels = tuple[float, float, float]
IMAGENET_MEAN: Channels = (0.485, 0.456, 0.406)
IMAGENET_STD: Channels = (0.229, 0.224, 0.225)


@dataclass(frozen=True)
class Backbone:
    name: str
    repository: str  # on the Hugging Face hub
    revision: str
    megabytes: int  # to download
    depths: tuple[int, ...]  # the widths of the vector's parts, from shallow to deep
    # The first is the default: int8 where it was measured to cost under 0.005 SROCC.
    precisions: tuple[str, ...]
    mean: Channels = IMAGENET_MEAN  # of RGB in 0-1, as the weights were trained
    std: Channels = IMAGENET_STD

    @property
    def precision(self) -> str:
        return self.precisions[0]

    @property
    def width(self) -> int:
        return sum(self.depths)


B0 = Backbone(
    name="efficientnet-b0",
    repository="timm/efficientnet_b0.ra_in1k",
    revision="1b5383e5f79cc0f7fc067e372f8f26a5fa73f26a",
    megabytes=21,
    depths=(32, 144, 240, 480, 672, 1152, 1152, 1280),
    precisions=("float32",),
)
DINOV2 = Backbone(
    name="dinov2-small",
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    megabytes=88,
    depths=(384,) * 5,
    precisions=("int8", "float32"),
)
SIGLIP2 = Backbone(
    name="siglip2-base",
    repository="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    megabytes=1501,
    depths=(768,) * 5,
    precisions=("int8", "float32"),
    mean=(0.5, 0.5, 0.5),
    std=(0.5, 0.5, 0.5),
)
BACKBONES = {backbone.name: backbone for backbone in (B0, DINOV2, SIGLIP2)}


def find_backbone(name: str) -> Backbone:
    """Look one up by its name here or on the hub."""
    for backbone in BACKBONES.values():
        if name in (backbone.name, backbone.repository):
            return backbone
    raise AmdaError(f"There is no backbone {name!r}. Choose from {', '.join(BACKBONES)}.")
