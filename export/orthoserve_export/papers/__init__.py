"""The papers' own networks. None is bundled; two need torchvision, from the `recipes` extra."""
