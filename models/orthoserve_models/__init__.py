"""The bundled packs and simulated samples. They are CC BY-NC-SA 4.0: not for commercial use."""
