"""Invented downloads in each dataset's layout. Image files are empty unless a test fills them."""

import json

import numpy as np
import pandas as pd
from PIL import Image

AADB_COLUMNS = [
    "score",
    "BalacingElements",
    "ColorHarmony",
    "Light",
    "Repetition",
    "RuleOfThirds",
    "Symmetry",
    "VividColor",
]
RELEASE_FEATURES = {
    "color_feature": "[1.0, 0.2, 0.1, 0.1, 0.1, 0.3, 0.1]",
    "light_feature": "[0.5, 0.2, 0.6, 0.25]",
    "composition_feature": "[0.6, 1.0106, 0, 0, 0, 0, 0, 0, 0, -0.00036] ",
}


def write(file, text=""):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode() if isinstance(text, str) else text)
    return file


def touch(folder, *names):
    for name in names:
        write(folder / name)


def photo(file, seed=0):
    file.parent.mkdir(parents=True, exist_ok=True)
    blocks = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), dtype=np.uint8)
    Image.fromarray(blocks).resize((96, 72), Image.Resampling.BICUBIC).save(file, "JPEG")


def source(kind, path=None, more=""):
    return f'[[source]]\nkind = "{kind}"\npath = "{path or kind}"\n{more}\n'


def eva(root):
    header = (
        "image_id=user_id=score=difficulty=visual=composition=quality=semantic=vote_time=1=2=3=4"
    )
    votes = [("71", 7, 3, 2), ("900", 2, 1, 1), ("71", 9, 4, 3), ("900", 2, 1, 1)]
    lines = [f"{i}=E1={s}.0=3.0={v}.0={c}.0=3.0=4.0=12.5=1=0=0=1" for i, s, v, c in votes]
    write(root / "data/votes_filtered.csv", "\n".join([header, *lines]))
    categories = '\ufeff"image_id","sort"\n"71","5"\n"900","1"\n"33","2"\n'
    write(root / "data/image_content_category.csv", categories)
    touch(root / "images/EVA_together", "71.jpg", "900.jpg")


def aadb(root):
    lists = {
        "Train": ["farm1_a_b.jpg", "farm1_b_b.jpg"],
        "Validation": ["farm1_c_b.jpg", "farm1_d_b.jpg"],
        "TestNew": ["farm1_d_b.jpg"],
    }
    first = {"score": 0.6, "Light": -0.2, "ColorHarmony": 0.4, "VividColor": 0.8, "Symmetry": 0.2}
    for split, names in lists.items():
        for position, column in enumerate(AADB_COLUMNS):
            lines = [
                f"{n} {first.get(column, 0) if n == 'farm1_a_b.jpg' else 0:.3f}" for n in names
            ]
            text = "\n".join(lines[:: (-1) ** position]) + "\n"
            write(root / f"imgListFiles_label/imgList{split}Regression_{column}.txt", text)
    touch(root / "datasetImages_warp256", "farm1_a_b.jpg", "farm1_b_b.jpg", "farm1_c_b.jpg")
    touch(root / "datasetImages_originalSize", "farm1_a_b.jpg", "farm1_unlisted_b.jpg")
    touch(root / "AADB_newtest", "0.000_farm1_d_b.jpg")


def pccd(root):
    records = [
        {"title": "3_red-boat", "overall": "7.3", "score": ["7", "8", "4", "8", "N", "10", "8"]},
        {"title": "4_no.2", "overall": "5", "score": ["5", "5", "N", "5", "5", "N", "5"]},
    ]
    texts = {"category": "boats", "composition": "A comment.", "color_lighting": ""}
    write(root / "raw.json", json.dumps([record | texts for record in records]))
    touch(root / "images/full", "3_red-boat", "4_no.2.jpg")


def spaq(root):
    (root / "annotations").mkdir(parents=True)
    names = ["00001.jpg", "00002.jpg", None]
    scores = {"Image name": names, "MOS": [61.5, 20, 1], "Brightness": [58, 30, 1]}
    pd.DataFrame(scores).to_excel(
        root / "annotations/MOS and Image attribute scores.xlsx", index=False
    )
    scenes = {"Image name": names[1::-1], "Animal": [1, 0.25], "Plant": [0, 0.75]}
    pd.DataFrame(scenes).to_excel(root / "annotations/Scene category labels.xlsx", index=False)
    touch(root / "TestImage", *names[:2])


def ava(root):
    rows = "1 71 0 0 0 0 2 0 2 0 0 0 14 0 1001\n2 72 1 0 0 0 0 0 0 0 0 0 0 0 1001\n"
    write(root / "AVA_dataset/AVA.txt", rows)
    write(root / "AVA_dataset/tags.txt", "14 Black and White\n")
    write(root / "AVA_dataset/aesthetics_image_lists/generic_test.jpgl", "71\n")
    touch(root / "image", "71.jpg", "72.jpg")


def scut_fbp5500(root):
    lists = root / "train_test_files"
    write(lists / "All_labels.txt", "AF1.jpg 3.000000\nCM2.jpg 2.5\n")
    write(lists / "split_of_60%training and 40%testing/train.txt", "CM2.jpg 2.5\n")
    write(lists / "split_of_60%training and 40%testing/test.txt", "AF1.jpg 3.000000\n")
    touch(root / "Images", "AF1.jpg", "CM2.jpg")


def photonet(root):
    rows = ["1 9000001 10 5.50 0.36 0 0 0 3 4 3 0", "2 9000002 12 4.00" + " -1" * 8]
    write(root / "photonet_dataset.txt", "\r\n".join([*rows, "3" + rows[1][1:]]))
    touch(root / "images", "9000001.jpg", "9000002.jpg")


def dpchallenge(root):
    rows = ["1 2 4 5.5 0 0 0 0 2 2 0 0 0 0", "2 10009 0" + " -1" * 11, "3 10010 1 1 1" + " 0" * 9]
    write(root / "dpchallenge_dataset.txt", "\n".join(rows) + "\n")
    touch(root, "1.jpg", "2.jpg", "3.jpg")


def para(root):
    counts = ",".join(f"aestheticScore_{half / 2}" for half in range(2, 11))
    means = ",".join(f"{name}Score_mean" for name in ("aesthetic", "composition", "color", "light"))
    header = f"imageName,sessionId,semantic,{counts},aestheticScore_std,{means}\r\n"
    for split, number in {"Train": 1, "Test": 2}.items():
        row = f"iaa_pub{number}_.jpg,session{number},plant,0,1,2,3,8,6,4,1,0,0.8,3,2,4,5\r\n"
        write(root / f"annotation/PARA-Giaa{split}.csv", header + row)
        touch(root / f"imgs/session{number}", f"iaa_pub{number}_.jpg")


def tad66k(root):
    first, second = "1@N001.jpg,5.5\r\n", "a_b-2.jpg,2\r\n"
    files = {
        "merge/train": second,
        "merge/test": first,
        "unmerge/train/sea": first,
        "unmerge/test/sky": second,
    }
    for name, row in files.items():
        write(root / f"labels/{name}.csv", "image,score\r\n" + row)
    touch(root / "photos", "1@N001.jpg", "a_b-2.jpg")


def cadb(root):
    scores = {f"{n}.jpg": {"scores": [n] * 5, "dist": [0.2] * 5, "mean": n} for n in (4, 1)}
    write(root / "composition_scores.json", json.dumps(scores))
    write(root / "scene_categories.json", '{"1.jpg": "night", "4.jpg": "animal"}')
    write(root / "split.json", '{"train": ["1.jpg"], "test": ["4.jpg"]}')
    touch(root / "images", "1.jpg", "4.jpg")


def koniq(root):
    rows = "1.jpg,0,0.1,0.5,0.4,0,100,50.5,0.64,validation\n2.jpg,1,0,0,0,0,90,4,0,training\n"
    header = "image_name,c1,c2,c3,c4,c5,c_total,MOS,SD,set\n"
    write(root / "metadata/koniq10k_distributions_sets.csv", header + rows)
    touch(root, "512x384/1.jpg", "1024x768/1.jpg", "512x384/2.jpg")


def release(root):
    plain = {
        "train": [("farm1_a_b.jpg", 0.6, 0.7, 0.5, 0.45), ("PADB1.jpg", 0.5, 1, 1, 1)],
        "valid": [
            ("3_red-boat.jpg", 0.7, 0.55, 0.55, 0.75),
            ("farm1_unlisted_b.jpg", 0.2, 0.3, 0.3, 0.3),
        ],
        "test": [("71.jpg", 0.8, 0.8167, 0.8167, 0.65), ("farm1_b_b.jpg", 0, 0.25, 0.25, 0.1)],
    }
    added = {"test": ["SPAQ00001.jpg", "PN9000001.jpg", "72.jpg", "5.jpg", "AF1.jpg", "FA7.jpg"]}
    root.mkdir(parents=True)
    columns = ["num", "score", "Color", "Light", "Composition"]
    for split, rows in plain.items():
        table = pd.DataFrame(rows, columns=columns).assign(**RELEASE_FEATURES)
        table.to_csv(root / f"{split}_attributes.csv", index=False, lineterminator="\r\n")
        mix = [(*row[:2], 1, 1, 1) for row in [*rows, *((n, 0.55) for n in added.get(split, ()))]]
        table = pd.DataFrame(mix, columns=columns).assign(
            **dict(reversed(RELEASE_FEATURES.items()))
        )
        table.to_csv(root / f"{split}_attributes_mix.csv", index=False)


WRITERS = {
    writer.__name__.replace("_", "-"): writer
    for writer in (
        eva,
        aadb,
        pccd,
        spaq,
        ava,
        scut_fbp5500,
        photonet,
        dpchallenge,
        para,
        tad66k,
        cadb,
        koniq,
    )
}
