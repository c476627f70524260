"""The options of one request, and the thresholds and limits that apply to every request."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from orthoserve.errors import Unreadable
from orthoserve.result import Sex, Side

MEGABYTE = 1 << 20
_SPACING_HELP = "pixel_spacing_mm must be 0.001 to 10, with a decimal point: 0.14 or 0.14,0.15"
_DECIMAL = r"\d{1,2}(\.\d{1,20})?|\.\d{1,20}"
BallDiameter = Annotated[float, Field(ge=5, le=100)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    overlay: Literal["jpeg", "png", "none"] = "jpeg"
    overlay_size: int | None = Field(None, ge=256, le=4096, description="Long side, in pixels.")
    drawing: bool = Field(
        False, description="Return the lines as data, and the overlay as the bare upright image."
    )
    pixel_spacing_mm: Annotated[str, Field(pattern=rf"^({_DECIMAL})(, ?({_DECIMAL}))?$")] | None = (
        Field(None, description="One value, or `row,column`.")
    )
    pixel_aspect: float | None = Field(
        None, ge=0.1, le=10, description="A pixel's height over its width, where no scale is known."
    )
    ball_diameter_mm: BallDiameter | None = Field(
        None, description="The true diameter of a calibration ball on the image."
    )
    side: Side | None = Field(None, description="Names a single limb; ignored if both are shown.")
    swap_sides: bool = Field(False, description="On an image of both sides, exchange their names.")
    frame: int | None = Field(None, ge=0)
    pane: int | None = Field(
        None,
        ge=1,
        le=2,
        description="Which pane of a split ultrasound screen: 1 is the left or upper one.",
    )
    age_days: int | None = Field(None, ge=0, le=50_000)
    age_months: int | None = Field(None, ge=0, le=1_600)
    sex: Sex | None = Field(None, description="Replaces PatientSex.")

    @field_validator("pixel_spacing_mm", mode="before")
    @classmethod
    def _format_spacing(cls, value: object) -> object:
        if isinstance(value, tuple | list):
            return ",".join(map(str, value))
        return str(value) if isinstance(value, int | float) else value

    @field_validator("overlay", "side", "sex", mode="before")
    @classmethod
    def _normalise_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.age_days is not None and self.age_months is not None:
            raise ValueError("give age_days or age_months, not both")
        if not all(0.001 <= value <= 10 for value in self.spacing):
            raise ValueError(_SPACING_HELP)
        return self

    @property
    def spacing(self) -> list[float]:
        return [float(v) for v in self.pixel_spacing_mm.split(",")] if self.pixel_spacing_mm else []


def parse_options(options: dict[str, Any]) -> Options:
    try:
        return Options(**options)
    except ValidationError as error:
        raise Unreadable("invalid_request", format_validation_errors(error.errors())) from None


def format_validation_errors(errors: Sequence[Mapping[str, Any]]) -> str:
    """Return pydantic's `errors` as one sentence that quotes none of the caller's input."""
    reasons = []
    for error in errors[:5]:
        where = ".".join(str(part) for part in error["loc"] if part not in ("query", "body"))
        if error["type"] == "extra_forbidden":
            reasons.append(
                f"An option is unknown; the options are {', '.join(Options.model_fields)}"
            )
        elif where == "pixel_spacing_mm":
            reasons.append(_SPACING_HELP)
        else:
            message = error["msg"].removeprefix("Value error, ")
            reasons.append(f"{where}: {message}" if where else message)
    return "; ".join(reasons) + "."


class Thresholds(BaseModel):
    """The decision thresholds that a site may change."""

    coverage_threshold: float = Field(50, ge=50, le=100)
    positioning_limit: float = Field(6, ge=3, le=45)
    """In degrees: the radius of the circle of tilt and rotation that is acceptable."""
    ddh_points: Annotated[str, Field(pattern=r"^\d{1,2}(,\d{1,2}){2}$")] = "3,2,2"
    """For a dysplastic centre-edge, Tönnis and Sharp angle."""
    ddh_threshold: PositiveInt = 5


class Limits(BaseModel):
    max_body_mb: PositiveInt = 256
    max_inflated_mb: PositiveInt = 256
    max_megapixels: PositiveInt = 100
    max_frames: PositiveInt = 1000
    max_nesting: PositiveInt = 16
