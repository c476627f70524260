"""AP hip of a child: the outline of the proximal femur, and whether it suggests Perthes disease."""
