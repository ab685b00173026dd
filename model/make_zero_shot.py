"""Compute the text vectors that `amda score zero-shot` ships with.

pip install torch transformers
python model/make_zero_shot.py
"""

from pathlib import Path

import torch
from safetensors.numpy import save_file
from transformers import AutoTokenizer, SiglipTextModel

from amda_model.backbones import SIGLIP2
from amda_model.zero_shot import DIRECTIONS

# Good, then bad. SigLIP2 learnt from lower-case text.
PAIRS = {
    "overall": [
        ("a beautiful photo", "an ugly photo"),
        ("a stunning, award-winning photograph", "a terrible amateur snapshot"),
        ("a high quality professional photograph", "a low quality, badly taken photo"),
        ("a gorgeous, breathtaking picture", "a dull, unappealing picture"),
        ("an aesthetically pleasing image", "an unpleasant, unattractive image"),
        ("a good photo", "a bad photo"),
    ],
    "light": [
        ("a photo with beautiful lighting", "a photo with bad lighting"),
        ("a perfectly exposed photograph", "a badly exposed photograph"),
        ("a photograph with soft, dramatic light", "a snapshot with flat, harsh light"),
        ("a professionally lit photo", "a poorly lit photo"),
    ],
    "color": [
        ("a photo with beautiful colors", "a photo with ugly colors"),
        ("a photograph with rich, harmonious colors", "a snapshot with muddy, clashing colors"),
        ("a photo with vivid, pleasing color", "a photo with dull, washed-out color"),
        ("a photo with professional color grading", "a photo with a bad color cast"),
    ],
    "composition": [
        ("a photo with beautiful composition", "a photo with bad composition"),
        ("a carefully framed, balanced photograph", "a carelessly framed, crooked snapshot"),
        ("a clean photograph with a clear subject", "a cluttered snapshot with no clear subject"),
        ("a professionally composed photo", "a poorly composed photo"),
    ],
}
TOKENS = 64  # SigLIP2 reads its last token, so every text is padded to the length it learnt on.


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(SIGLIP2.repository, revision=SIGLIP2.revision)
    model = SiglipTextModel.from_pretrained(SIGLIP2.repository, revision=SIGLIP2.revision).eval()

    def mean_vector(texts: tuple[str, ...]) -> torch.Tensor:
        tokens = tokenizer(
            list(texts), padding="max_length", max_length=TOKENS, return_tensors="pt"
        )
        with torch.inference_mode():
            vectors = model(input_ids=tokens["input_ids"]).pooler_output
        return torch.nn.functional.normalize(vectors).mean(0)

    directions = {}
    for label, pairs in PAIRS.items():
        good, bad = zip(*pairs, strict=True)
        directions[label] = (mean_vector(good) - mean_vector(bad)).numpy()
    save_file(directions, Path(__file__).with_name("amda_model") / DIRECTIONS)


if __name__ == "__main__":
    main()
