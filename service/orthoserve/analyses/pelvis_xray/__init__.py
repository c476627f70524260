"""AP pelvis of a mature skeleton: dysplasia angles, DDH score and Crowe grade."""
