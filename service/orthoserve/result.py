"""What an analysis returns. These names are the public contract."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

NOTICE = "For research use. Not a medical device."

Side = Literal["right", "left"]
SIDES: tuple[Side, Side] = ("right", "left")
SideSource = Literal["dicom", "caller", "marker", "screen_text", "assumed", "unknown"]
Sex = Literal["female", "male"]
ImageView = Literal["ap", "frog_leg", "single_hip"]
KeypointSource = Literal["model", "reader", "confirmed"]
Severity = Literal["borderline", "abnormal"]
Evidence = Literal["simulation", "model-labelled", "clinical-readers"]
Calibration = Literal[
    "caller",
    "ball",
    "calibrated",
    "magnification-corrected",
    "detector",
    "unverified",
    "ultrasound-region",
    "none",
]
Unit = Literal["deg", "mm", "%", "1"]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Spacing = Annotated[float, Field(ge=1e-4, le=100)]
Name = Annotated[str, Field(max_length=64)]
Point = tuple[Coordinate, Coordinate]
Length = Annotated[float, Field(ge=0, le=1e6)]
Direction = tuple[Literal[-1, 0, 1], Literal[-1, 0, 1]]
SavedOptions = dict[str, bool | int | float | str]
ReaderName = Annotated[str, Field(max_length=64, pattern=r"^[^\x00-\x1f\x7f]*$")]


class Age(BaseModel):
    days: tuple[int, int] = Field(description="The minimum and maximum that the source allows.")
    source: Literal["caller", "birth_date", "patient_age"]

    @property
    def is_reliable(self) -> bool:
        """False for an age of zero in a header, which de-identification often leaves."""
        return self.source == "caller" or self.days[0] > 0


class Image(BaseModel):
    sop_instance_uid: str | None
    study_instance_uid: str | None = None
    series_instance_uid: str | None = None
    sha256: str | None = Field(None, description="Of the file as it was sent.")
    rows: int
    columns: int
    frame: int
    pane: int | None = Field(None, description="Which pane of a split ultrasound screen.")
    spacing_mm: tuple[float, float] | None = Field(description="Between rows, between columns.")
    pixel_aspect: float = Field(description="A pixel's height over its width.")
    calibration: Calibration
    side_source: SideSource
    sides_swapped: bool = Field(False, description="The caller asked for `swap_sides`.")
    age: Age | None
    sex: Sex | None = None
    view: ImageView | None = Field(None, description="On the hip routes.")


class Keypoint(BaseModel):
    """Column and row of the image as stored; (0, 0) is the centre of the first pixel."""

    name: Name
    side: Side | None
    x: Coordinate
    y: Coordinate
    confidence: float | None = Field(None, ge=0, le=1)
    source: KeypointSource = Field(
        "model", description="`confirmed` is the model's, accepted by a reader."
    )


class Contour(BaseModel):
    name: Name
    side: Side | None
    points: list[Point] = Field(max_length=2000)
    source: KeypointSource = "model"


class Flag(BaseModel):
    """A prediction that is not a position: an implant, a keypoint outside the image."""

    name: Name
    side: Side | None = None


class Measurement(BaseModel):
    name: str
    side: Side | None
    value: int | float | None = Field(description="Null when it cannot be measured.")
    unit: Unit
    interval: tuple[int | float, int | float] | None = Field(
        None, description="90%, for the truth named in `model.evidence` only."
    )
    label: str | None = None
    reason: str | None = Field(None, description="Why the value is null.")
    mark: Severity | None = Field(
        None, description="By the probability of a value past its limit: from 0.75, and from 0.25."
    )
    note: str | None = Field(None, description="What a reader must not miss, such as `displaced`.")
    corrected: bool = Field(False, description="A reader's correction went into it.")


class Caution(BaseModel):
    code: str
    message: str
    side: Side | None = None


class Stroke(BaseModel):
    """A polyline in the keypoints' coordinates."""

    points: list[tuple[float, float]]
    colour: tuple[int, int, int]
    dashed: bool = False


class Caption(BaseModel):
    text: str
    centre: tuple[float, float]


class Inset(BaseModel):
    """A square to show enlarged, beside the image in the direction `outward`."""

    centre: tuple[float, float]
    size: float
    outward: tuple[float, float]


class Cell(BaseModel):
    """One measurement as text, as in the overlay's table."""

    name: str
    side: Side | None
    title: str
    text: str = Field(description="The value, or the grade where that leads.")
    label: str
    detail: str = Field(description="The interval, or why there is no value.")


class Drawing(BaseModel):
    strokes: list[Stroke] = []
    captions: list[Caption] = []
    insets: list[Inset] = []
    cells: list[Cell] = []
    notes: list[str] = Field([], description="The sentences that must travel with the numbers.")
    legend: str = ""


class Overlay(BaseModel):
    media_type: Literal["image/jpeg", "image/png"]
    width: int
    height: int
    matrix: list[list[float]] = Field(description="2 x 3, from keypoints to overlay pixels.")
    data: str = Field(description="Base64.")


class Model(BaseModel):
    name: str
    version: str
    sha256: str
    evidence: Evidence


class Ball(BaseModel):
    """A calibration ball. `diameter` is in columns."""

    x: Coordinate
    y: Coordinate
    diameter: float = Field(ge=1, le=1e6)


class IntervalCalibration(BaseModel):
    """An interval's half-width is `hypot(scale * propagated keypoint error, floor)`."""

    scale: Length
    floor: Length = Field(0, description="The part that no keypoint explains: readers' variation.")
    evidence: Evidence = "simulation"


class PredictedError(BaseModel):
    """A keypoint's expected distance from the truth, in columns."""

    name: Name
    side: Side | None
    error: Length


class PredictedValue(BaseModel):
    """A value that a model gave directly, and the half-width of its interval."""

    name: Name
    side: Side | None
    value: Coordinate
    half_width: Length


class Predicted(BaseModel):
    """The model's own annotation, from which `/report` measures again with no network."""

    keypoints: list[Keypoint] = Field([], max_length=500)
    contours: list[Contour] = Field([], max_length=20)
    withheld: list[Keypoint] = Field([], max_length=500)
    withheld_contours: list[Contour] = Field([], max_length=20)
    flags: list[Flag] = Field([], max_length=100)
    warnings: list[Caution] = Field([], max_length=100)
    errors: list[PredictedError] = Field([], max_length=5000)
    estimates: list[PredictedValue] = Field([], max_length=100)
    calibration: dict[Name, IntervalCalibration] = Field({}, max_length=100)
    upright: tuple[Direction, Direction] = Field(
        ((1, 0), (0, 1)), description="The stored directions that are right and down, head up."
    )
    inverted: bool = Field(False, description="Bone is stored dark.")
    side_source: SideSource = "unknown"
    sides_renamed: bool = Field(False, description="The caller renamed the sides afterwards.")

    @model_validator(mode="after")
    def _check_upright(self) -> Self:
        if sorted((abs(x), abs(y)) for x, y in self.upright) != [(0, 1), (1, 0)]:
            raise ValueError("upright must be one horizontal and one vertical unit vector")
        return self


class LastMoved(BaseModel):
    """Where a reader placed several marks that belong together, the rest follow this one."""

    name: Name
    side: Side | None = None


class Marks(BaseModel):
    """Everything that the geometry is computed from."""

    keypoints: list[Keypoint] = Field(max_length=500)
    contours: list[Contour] = Field([], max_length=20)
    spacing_mm: tuple[Spacing, Spacing] | None = None
    pixel_aspect: float = Field(1, ge=0.01, le=100, description="Used when there is no spacing.")
    flags: list[Flag] = Field([], max_length=100)
    age: Age | None = Field(None, description="As in a result's `image`.")
    age_days: int | None = Field(None, ge=0, le=50_000, description="Used before `age`.")
    sex: Sex | None = None
    view: ImageView | None = None
    last_moved: LastMoved | None = None

    @model_validator(mode="before")
    @classmethod
    def _merge_result_image(cls, data: object) -> object:
        """Take a whole result's scale, pixel aspect, age, sex and view from its `image`."""
        if isinstance(data, dict) and data.keys() & {"pixel_spacing_mm", "age_months"}:
            raise ValueError("give the scale as spacing_mm, [row, column], and the age as age_days")
        if isinstance(data, dict) and isinstance(data.get("image"), dict):
            return data["image"] | data
        return data


class OverlayTransform(BaseModel):
    matrix: tuple[
        tuple[Coordinate, Coordinate, Coordinate], tuple[Coordinate, Coordinate, Coordinate]
    ]


class ResultMarks(BaseModel):
    """A reader's keypoints and contours, alone or in a whole result with the other fields."""

    keypoints: list[Keypoint] = Field([], max_length=500)
    contours: list[Contour] = Field([], max_length=20)
    last_moved: LastMoved | None = None
    reader: ReaderName | None = None
    confirm: bool = Field(False, description="Accepts the model's keypoints that are not replaced.")
    film_sha256: str | None = Field(None, description="They are refused on any other file.")
    analysis: str | None = None
    image: Image | None = None
    options: SavedOptions = {}
    predicted: Predicted | None = None
    ball: Ball | None = None
    model: Model | None = None
    models: list[Model] = Field([], max_length=20)
    flags: list[Flag] = Field([], max_length=100)
    warnings: list[Caution] = Field([], max_length=100)
    withheld: list[Keypoint] = Field([], max_length=500)
    withheld_contours: list[Contour] = Field([], max_length=20)
    angles: list[Measurement] = Field([], max_length=200)
    scores: list[Measurement] = Field([], max_length=200)
    overlay: OverlayTransform | None = None

    @property
    def is_whole_result(self) -> bool:
        return bool(self.image and self.model)


class Corrections(ResultMarks):
    """What a reader placed on an image: keypoints, a whole result or, for `auto`, all of them."""

    results: list[ResultMarks] = Field([], max_length=16, description="For `auto`.")


class Findings(BaseModel):
    analysis: str
    keypoints: list[Keypoint]
    contours: list[Contour]
    flags: list[Flag]
    angles: list[Measurement]
    distances: list[Measurement]
    scores: list[Measurement]
    warnings: list[Caution]
    drawing: Drawing | None = None
    notice: str = NOTICE

    @property
    def measurements(self) -> list[Measurement]:
        return [*self.angles, *self.distances, *self.scores]

    def get(self, name: str, side: Side | None = None) -> Measurement:
        """A value that the result holds only once needs no side."""
        by_side = {m.side: m for m in self.measurements if m.name == name}
        if side is None and len(by_side) == 1:
            [side] = by_side
        if side not in by_side:
            raise KeyError((name, side))
        return by_side[side]


class Result(Findings):
    image: Image
    overlay: Overlay | None = None
    withheld: list[Keypoint] = Field(
        [], description="Predictions that no value uses, for a reader to start from."
    )
    withheld_contours: list[Contour] = []
    ball: Ball | None = Field(None, description="The calibration ball, if one was found.")
    reader: str | None = Field(None, description="Who corrected or confirmed it.")
    model: Model
    models: list[Model] = Field([], description="Every pack that went into it.")
    options: SavedOptions = Field({}, description="Those in force, by their names in a query.")
    predicted: Predicted | None = None
    timing_ms: dict[str, float]


class Skipped(BaseModel):
    """A route for this anatomy that gave no result."""

    analysis: str
    code: str
    detail: str


class Results(BaseModel):
    results: list[Result]
    skipped: list[Skipped] = []


class Problem(BaseModel):
    title: str
    status: int
    code: str
    detail: str
