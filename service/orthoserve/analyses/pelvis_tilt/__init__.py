"""AP pelvis of any age: its tilt, rotation and obliquity, and whether the positioning will do."""
