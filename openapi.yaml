openapi: 3.1.0
info:
  title: Orthoserve
  description: Keypoints, angles, scores and overlays from hip and leg images. For research use. Not a
    medical device.
  license: {name: Apache-2.0, identifier: Apache-2.0}
  version: 0.3.0
paths:
  /v1/pelvis-xray:
    post:
      summary: Dysplasia angles, offsets, leg length and cup angles on an adult's AP pelvis or hip
      operationId: pelvis-xray
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: pelvis-xray
                keypoints:
                - {name: teardrop, side: right, x: 194.24, y: 334.79, confidence: 0.994, source: model}
                - {name: sourcil_lateral, side: right, x: 102.58, y: 269.14, confidence: 0.993, source: model}
                - {name: sourcil_medial, side: right, x: 160.39, y: 260.02, confidence: 0.779, source: model}
                - {name: femoral_head_centre, side: right, x: 137.25, y: 305.63, confidence: 0.997, source: model}
                - {name: head_neck_junction, side: right, x: 135.33, y: 351.1, confidence: 0.995, source: model}
                - {name: femoral_head_medial, side: right, x: 180.26, y: 304.14, confidence: 0.993, source: model}
                - {name: femoral_head_superior, side: right, x: 134.5, y: 262.98, confidence: 0.994, source: model}
                - {name: femoral_head_lateral, side: right, x: 93.61, y: 308.84, confidence: 0.984, source: model}
                - {name: femoral_neck_centre, side: right, x: 106.91, y: 338.76, confidence: 0.99, source: model}
                - {name: lesser_trochanter, side: right, x: 134.73, y: 415.83, confidence: 0.994, source: model}
                - {name: shaft_proximal, side: right, x: 80.74, y: 384.46, confidence: 0.989, source: model}
                - {name: shaft_distal, side: right, x: 86.17, y: 545.95, confidence: 0.992, source: model}
                - {name: ischial_tuberosity, side: right, x: 217.35, y: 431.94, confidence: 0.99, source: model}
                - {name: iliac_crest, side: right, x: 158.47, y: 50.42, confidence: 0.85, source: model}
                - {name: teardrop, side: left, x: 399.57, y: 334.93, confidence: 0.991, source: model}
                - {name: sourcil_lateral, side: left, x: 490.86, y: 246.47, confidence: 0.994, source: model}
                - {name: sourcil_medial, side: left, x: 421.96, y: 272.07, confidence: 0.961, source: model}
                - {name: femoral_head_centre, side: left, x: 544.21, y: 193.02, confidence: 0.994, source: model}
                - {name: head_neck_junction, side: left, x: 553.84, y: 231.85, confidence: 0.991, source: model}
                - {name: femoral_head_medial, side: left, x: 505.17, y: 191.47, confidence: 0.986, source: model}
                - {name: femoral_head_superior, side: left, x: 544.61, y: 154.84, confidence: 0.977, source: model}
                - {name: femoral_head_lateral, side: left, x: 582.78, y: 193.85, confidence: 0.986, source: model}
                - {name: femoral_neck_centre, side: left, x: 576.54, y: 217.55, confidence: 0.985, source: model}
                - {name: lesser_trochanter, side: left, x: 571.74, y: 279.82, confidence: 0.986, source: model}
                - {name: shaft_proximal, side: left, x: 615.14, y: 271.64, confidence: 0.989, source: model}
                - {name: shaft_distal, side: left, x: 599.78, y: 433.16, confidence: 0.991, source: model}
                - {name: ischial_tuberosity, side: left, x: 395.63, y: 431.33, confidence: 0.984, source: model}
                - {name: iliac_crest, side: left, x: 487.09, y: 52.84, confidence: 0.898, source: model}
                contours: []
                flags: []
                angles:
                - name: centre_edge
                  side: right
                  value: 43.6
                  unit: deg
                  interval: [41.5, 45.7]
                  label: normal
                  mark: borderline
                  note: overcoverage
                  corrected: false
                - name: tonnis
                  side: right
                  value: -9.0
                  unit: deg
                  interval: [-11.6, -6.4]
                  label: normal
                  corrected: false
                - name: sharp
                  side: right
                  value: 35.6
                  unit: deg
                  interval: [34.0, 37.1]
                  label: normal
                  corrected: false
                - {name: cup_inclination, side: right, unit: deg, reason: not_replaced, corrected: false}
                - {name: cup_anteversion, side: right, unit: deg, reason: not_replaced, corrected: false}
                - name: neck_shaft
                  side: right
                  value: 135.6
                  unit: deg
                  interval: [132.4, 138.7]
                  corrected: false
                - name: centre_edge
                  side: left
                  value: -135.1
                  unit: deg
                  interval: [-137.1, -133.1]
                  label: dysplastic
                  mark: abnormal
                  corrected: false
                - name: tonnis
                  side: left
                  value: 20.4
                  unit: deg
                  interval: [18.2, 22.7]
                  label: dysplastic
                  mark: abnormal
                  corrected: false
                - name: sharp
                  side: left
                  value: 44.1
                  unit: deg
                  interval: [42.2, 46.1]
                  label: borderline
                  mark: borderline
                  corrected: false
                - {name: cup_inclination, side: left, unit: deg, reason: not_replaced, corrected: false}
                - {name: cup_anteversion, side: left, unit: deg, reason: not_replaced, corrected: false}
                - name: neck_shaft
                  side: left
                  value: 121.8
                  unit: deg
                  interval: [116.2, 127.3]
                  corrected: false
                - name: pelvic_obliquity
                  value: 0.0
                  unit: deg
                  interval: [-0.7, 0.6]
                  corrected: false
                distances:
                - name: femoral_offset
                  side: right
                  value: 29.6
                  unit: mm
                  interval: [26.3, 32.8]
                  corrected: false
                - name: acetabular_offset
                  side: right
                  value: 28.5
                  unit: mm
                  interval: [27.3, 29.7]
                  corrected: false
                - name: femoral_head_diameter
                  side: right
                  value: 43.4
                  unit: mm
                  interval: [42.6, 44.2]
                  corrected: false
                - name: proximal_displacement
                  side: right
                  value: 0.0
                  unit: mm
                  interval: [0.0, 0.0]
                  corrected: false
                - name: femoral_offset
                  side: left
                  value: 39.0
                  unit: mm
                  interval: [35.5, 42.5]
                  corrected: false
                - name: acetabular_offset
                  side: left
                  value: 72.3
                  unit: mm
                  interval: [70.1, 74.4]
                  corrected: false
                - name: femoral_head_diameter
                  side: left
                  value: 38.8
                  unit: mm
                  interval: [37.5, 40.2]
                  corrected: false
                - name: proximal_displacement
                  side: left
                  value: 51.6
                  unit: mm
                  interval: [49.9, 53.3]
                  corrected: false
                - name: leg_length_difference
                  value: 68.2
                  unit: mm
                  interval: [64.9, 71.4]
                  corrected: false
                - name: pelvic_height
                  value: 190.0
                  unit: mm
                  interval: [187.9, 192.1]
                  corrected: false
                scores:
                - name: ddh
                  side: right
                  value: 0
                  unit: '1'
                  interval: [0, 0]
                  label: absent
                  corrected: false
                - name: crowe
                  side: right
                  value: 0.0
                  unit: '1'
                  interval: [0.0, 0.0]
                  corrected: false
                - name: extrusion_index
                  side: right
                  value: 10.4
                  unit: '%'
                  interval: [8.5, 12.2]
                  corrected: false
                - name: ddh
                  side: left
                  value: 6
                  unit: '1'
                  interval: [6, 6]
                  label: present
                  mark: abnormal
                  corrected: false
                - name: crowe
                  side: left
                  value: 0.272
                  unit: '1'
                  interval: [0.262, 0.282]
                  label: IV
                  mark: abnormal
                  note: displaced
                  corrected: false
                - name: extrusion_index
                  side: left
                  value: 100.0
                  unit: '%'
                  interval: [100.0, 100.0]
                  corrected: false
                warnings:
                - {code: overcoverage, message: 'Right hip: centre-edge of 40 degrees or more (overcoverage).',
                  side: right}
                - {code: subluxation, message: 'Left hip: the head has risen out of its socket (Crowe
                    IV).', side: left}
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.11096367370376708983769489998493864093
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.94317914137143458181684409029936061717
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.32181747905967001603071011401706927601
                  sha256: 669b1d6d956c61db441d7dea64b711cb390e63d84f99abf417d2be7acde6d076
                  rows: 614
                  columns: 680
                  frame: 0
                  spacing_mm: [0.5, 0.5]
                  pixel_aspect: 1.0
                  calibration: magnification-corrected
                  side_source: dicom
                  sides_swapped: false
                  view: ap
                overlay:
                  media_type: image/jpeg
                  width: 1242
                  height: 1280
                  matrix:
                  - [1.223355, 0.0, 0.171109]
                  - [0.0, 1.223355, 99.041811]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: pelvis-xray, version: '5', sha256: 22731374bc4c1dbd00c37c5728788b5642581deb3c68d1ccf771154a3815813b,
                  evidence: simulation}
                models:
                - {name: pelvis-xray, version: '5', sha256: 22731374bc4c1dbd00c37c5728788b5642581deb3c68d1ccf771154a3815813b,
                  evidence: simulation}
                - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                  evidence: simulation}
                - {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                  evidence: simulation}
                options: {}
                predicted:
                  keypoints:
                  - {name: teardrop, side: right, x: 194.24, y: 334.79, confidence: 0.994, source: model}
                  - {name: sourcil_lateral, side: right, x: 102.58, y: 269.14, confidence: 0.993, source: model}
                  - {name: sourcil_medial, side: right, x: 160.39, y: 260.02, confidence: 0.779, source: model}
                  - {name: femoral_head_centre, side: right, x: 137.25, y: 305.63, confidence: 0.997,
                    source: model}
                  - {name: head_neck_junction, side: right, x: 135.33, y: 351.1, confidence: 0.995, source: model}
                  - {name: femoral_head_medial, side: right, x: 180.26, y: 304.14, confidence: 0.993,
                    source: model}
                  - {name: femoral_head_superior, side: right, x: 134.5, y: 262.98, confidence: 0.994,
                    source: model}
                  - {name: femoral_head_lateral, side: right, x: 93.61, y: 308.84, confidence: 0.984,
                    source: model}
                  - {name: femoral_neck_centre, side: right, x: 106.91, y: 338.76, confidence: 0.99, source: model}
                  - {name: lesser_trochanter, side: right, x: 134.73, y: 415.83, confidence: 0.994, source: model}
                  - {name: shaft_proximal, side: right, x: 80.74, y: 384.46, confidence: 0.989, source: model}
                  - {name: shaft_distal, side: right, x: 86.17, y: 545.95, confidence: 0.992, source: model}
                  - {name: ischial_tuberosity, side: right, x: 217.35, y: 431.94, confidence: 0.99, source: model}
                  - {name: iliac_crest, side: right, x: 158.47, y: 50.42, confidence: 0.85, source: model}
                  - {name: teardrop, side: left, x: 399.57, y: 334.93, confidence: 0.991, source: model}
                  - {name: sourcil_lateral, side: left, x: 490.86, y: 246.47, confidence: 0.994, source: model}
                  - {name: sourcil_medial, side: left, x: 421.96, y: 272.07, confidence: 0.961, source: model}
                  - {name: femoral_head_centre, side: left, x: 544.21, y: 193.02, confidence: 0.994, source: model}
                  - {name: head_neck_junction, side: left, x: 553.84, y: 231.85, confidence: 0.991, source: model}
                  - {name: femoral_head_medial, side: left, x: 505.17, y: 191.47, confidence: 0.986, source: model}
                  - {name: femoral_head_superior, side: left, x: 544.61, y: 154.84, confidence: 0.977,
                    source: model}
                  - {name: femoral_head_lateral, side: left, x: 582.78, y: 193.85, confidence: 0.986,
                    source: model}
                  - {name: femoral_neck_centre, side: left, x: 576.54, y: 217.55, confidence: 0.985, source: model}
                  - {name: lesser_trochanter, side: left, x: 571.74, y: 279.82, confidence: 0.986, source: model}
                  - {name: shaft_proximal, side: left, x: 615.14, y: 271.64, confidence: 0.989, source: model}
                  - {name: shaft_distal, side: left, x: 599.78, y: 433.16, confidence: 0.991, source: model}
                  - {name: ischial_tuberosity, side: left, x: 395.63, y: 431.33, confidence: 0.984, source: model}
                  - {name: iliac_crest, side: left, x: 487.09, y: 52.84, confidence: 0.898, source: model}
                  contours: []
                  withheld: []
                  withheld_contours: []
                  flags: []
                  warnings: []
                  errors:
                  - {name: teardrop, side: right, error: 1.0211360454559326}
                  - {name: sourcil_lateral, side: right, error: 0.7599461078643799}
                  - {name: sourcil_medial, side: right, error: 1.9279431055512646}
                  - {name: femoral_head_centre, side: right, error: 0.6126883625984192}
                  - {name: head_neck_junction, side: right, error: 0.7592675685882568}
                  - {name: femoral_head_medial, side: right, error: 1.0664013624191284}
                  - {name: femoral_head_superior, side: right, error: 1.1132322549819946}
                  - {name: femoral_head_lateral, side: right, error: 1.2256503105163574}
                  - {name: femoral_neck_centre, side: right, error: 1.126619577407837}
                  - {name: lesser_trochanter, side: right, error: 1.5271570682525635}
                  - {name: shaft_proximal, side: right, error: 1.852241039276123}
                  - {name: shaft_distal, side: right, error: 0.875164270401001}
                  - {name: ischial_tuberosity, side: right, error: 1.9705299139022827}
                  - {name: iliac_crest, side: right, error: 4.37180757522583}
                  - {name: teardrop, side: left, error: 1.5729466676712036}
                  - {name: sourcil_lateral, side: left, error: 0.9643411040306091}
                  - {name: sourcil_medial, side: left, error: 2.010408401489258}
                  - {name: femoral_head_centre, side: left, error: 0.993220329284668}
                  - {name: head_neck_junction, side: left, error: 1.0435523986816406}
                  - {name: femoral_head_medial, side: left, error: 1.7927353382110596}
                  - {name: femoral_head_superior, side: left, error: 1.6767573356628418}
                  - {name: femoral_head_lateral, side: left, error: 1.9070276021957397}
                  - {name: femoral_neck_centre, side: left, error: 1.9364489316940308}
                  - {name: lesser_trochanter, side: left, error: 2.3949623107910156}
                  - {name: shaft_proximal, side: left, error: 1.972996711730957}
                  - {name: shaft_distal, side: left, error: 0.9212784171104431}
                  - {name: ischial_tuberosity, side: left, error: 2.0573043823242188}
                  - {name: iliac_crest, side: left, error: 2.6102514266967773}
                  estimates:
                  - {name: tilt, value: -3.70755934715271, half_width: 4.61982908794845}
                  - {name: rotation, value: -5.205420255661011, half_width: 3.1421783118065876}
                  calibration:
                    centre_edge: {scale: 1.704, floor: 0.0, evidence: simulation}
                    tonnis: {scale: 1.241, floor: 0.0, evidence: simulation}
                    sharp: {scale: 1.614, floor: 0.0, evidence: simulation}
                    crowe: {scale: 1.219, floor: 0.0, evidence: simulation}
                    extrusion_index: {scale: 1.182, floor: 0.0, evidence: simulation}
                    cup_inclination: {scale: 0.969, floor: 0.0, evidence: simulation}
                    cup_anteversion: {scale: 1.004, floor: 0.0, evidence: simulation}
                    neck_shaft: {scale: 1.757, floor: 0.0, evidence: simulation}
                    femoral_offset: {scale: 2.29, floor: 0.0, evidence: simulation}
                    acetabular_offset: {scale: 1.908, floor: 0.0, evidence: simulation}
                    femoral_head_diameter: {scale: 1.024, floor: 0.0, evidence: simulation}
                    proximal_displacement: {scale: 1.135, floor: 0.0, evidence: simulation}
                    leg_length_difference: {scale: 1.326, floor: 0.0, evidence: simulation}
                    pelvic_obliquity: {scale: 1.182, floor: 0.0, evidence: simulation}
                    pelvic_height: {scale: 1.458, floor: 0.0, evidence: simulation}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 13.7, inference: 265.3, measure: 11.4, overlay: 36.5}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
        description: The file under any content type, or in `multipart/related; type="application/dicom"`.
  /v1/pelvis-xray/report:
    post:
      summary: The result of pelvis-xray with a reader's keypoints in place of the model's
      operationId: pelvis-xray-report
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: pelvis-xray
                keypoints:
                - {name: teardrop, side: right, x: 194.24, y: 334.79, confidence: 0.994, source: model}
                - {name: sourcil_lateral, side: right, x: 102.58, y: 269.14, confidence: 0.993, source: model}
                - {name: sourcil_medial, side: right, x: 160.39, y: 260.02, confidence: 0.779, source: model}
                - {name: femoral_head_centre, side: right, x: 137.25, y: 305.63, confidence: 0.997, source: model}
                - {name: head_neck_junction, side: right, x: 135.33, y: 351.1, confidence: 0.995, source: model}
                - {name: femoral_head_medial, side: right, x: 180.26, y: 304.14, confidence: 0.993, source: model}
                - {name: femoral_head_superior, side: right, x: 134.5, y: 262.98, confidence: 0.994, source: model}
                - {name: femoral_head_lateral, side: right, x: 93.61, y: 308.84, confidence: 0.984, source: model}
                - {name: femoral_neck_centre, side: right, x: 106.91, y: 338.76, confidence: 0.99, source: model}
                - {name: lesser_trochanter, side: right, x: 134.73, y: 415.83, confidence: 0.994, source: model}
                - {name: shaft_proximal, side: right, x: 80.74, y: 384.46, confidence: 0.989, source: model}
                - {name: shaft_distal, side: right, x: 86.17, y: 545.95, confidence: 0.992, source: model}
                - {name: ischial_tuberosity, side: right, x: 217.35, y: 431.94, confidence: 0.99, source: model}
                - {name: iliac_crest, side: right, x: 158.47, y: 50.42, confidence: 0.85, source: model}
                - {name: teardrop, side: left, x: 399.57, y: 334.93, confidence: 0.991, source: model}
                - {name: sourcil_lateral, side: left, x: 490.86, y: 246.47, confidence: 0.994, source: model}
                - {name: sourcil_medial, side: left, x: 421.96, y: 272.07, confidence: 0.961, source: model}
                - {name: femoral_head_centre, side: left, x: 544.21, y: 193.02, confidence: 0.994, source: model}
                - {name: head_neck_junction, side: left, x: 553.84, y: 231.85, confidence: 0.991, source: model}
                - {name: femoral_head_medial, side: left, x: 505.17, y: 191.47, confidence: 0.986, source: model}
                - {name: femoral_head_superior, side: left, x: 544.61, y: 154.84, confidence: 0.977, source: model}
                - {name: femoral_head_lateral, side: left, x: 582.78, y: 193.85, confidence: 0.986, source: model}
                - {name: femoral_neck_centre, side: left, x: 576.54, y: 217.55, confidence: 0.985, source: model}
                - {name: lesser_trochanter, side: left, x: 571.74, y: 279.82, confidence: 0.986, source: model}
                - {name: shaft_proximal, side: left, x: 615.14, y: 271.64, confidence: 0.989, source: model}
                - {name: shaft_distal, side: left, x: 599.78, y: 433.16, confidence: 0.991, source: model}
                - {name: ischial_tuberosity, side: left, x: 395.63, y: 431.33, confidence: 0.984, source: model}
                - {name: iliac_crest, side: left, x: 487.09, y: 52.84, confidence: 0.898, source: model}
                contours: []
                flags: []
                angles:
                - name: centre_edge
                  side: right
                  value: 43.6
                  unit: deg
                  interval: [41.5, 45.7]
                  label: normal
                  mark: borderline
                  note: overcoverage
                  corrected: false
                - name: tonnis
                  side: right
                  value: -9.0
                  unit: deg
                  interval: [-11.6, -6.4]
                  label: normal
                  corrected: false
                - name: sharp
                  side: right
                  value: 35.6
                  unit: deg
                  interval: [34.0, 37.1]
                  label: normal
                  corrected: false
                - {name: cup_inclination, side: right, unit: deg, reason: not_replaced, corrected: false}
                - {name: cup_anteversion, side: right, unit: deg, reason: not_replaced, corrected: false}
                - name: neck_shaft
                  side: right
                  value: 135.6
                  unit: deg
                  interval: [132.4, 138.7]
                  corrected: false
                - name: centre_edge
                  side: left
                  value: -135.1
                  unit: deg
                  interval: [-137.1, -133.1]
                  label: dysplastic
                  mark: abnormal
                  corrected: false
                - name: tonnis
                  side: left
                  value: 20.4
                  unit: deg
                  interval: [18.2, 22.7]
                  label: dysplastic
                  mark: abnormal
                  corrected: false
                - name: sharp
                  side: left
                  value: 44.1
                  unit: deg
                  interval: [42.2, 46.1]
                  label: borderline
                  mark: borderline
                  corrected: false
                - {name: cup_inclination, side: left, unit: deg, reason: not_replaced, corrected: false}
                - {name: cup_anteversion, side: left, unit: deg, reason: not_replaced, corrected: false}
                - name: neck_shaft
                  side: left
                  value: 121.8
                  unit: deg
                  interval: [116.2, 127.3]
                  corrected: false
                - name: pelvic_obliquity
                  value: 0.0
                  unit: deg
                  interval: [-0.7, 0.6]
                  corrected: false
                distances:
                - name: femoral_offset
                  side: right
                  value: 29.6
                  unit: mm
                  interval: [26.3, 32.8]
                  corrected: false
                - name: acetabular_offset
                  side: right
                  value: 28.5
                  unit: mm
                  interval: [27.3, 29.7]
                  corrected: false
                - name: femoral_head_diameter
                  side: right
                  value: 43.4
                  unit: mm
                  interval: [42.6, 44.2]
                  corrected: false
                - name: proximal_displacement
                  side: right
                  value: 0.0
                  unit: mm
                  interval: [0.0, 0.0]
                  corrected: false
                - name: femoral_offset
                  side: left
                  value: 39.0
                  unit: mm
                  interval: [35.5, 42.5]
                  corrected: false
                - name: acetabular_offset
                  side: left
                  value: 72.3
                  unit: mm
                  interval: [70.1, 74.4]
                  corrected: false
                - name: femoral_head_diameter
                  side: left
                  value: 38.8
                  unit: mm
                  interval: [37.5, 40.2]
                  corrected: false
                - name: proximal_displacement
                  side: left
                  value: 51.6
                  unit: mm
                  interval: [49.9, 53.3]
                  corrected: false
                - name: leg_length_difference
                  value: 68.2
                  unit: mm
                  interval: [64.9, 71.4]
                  corrected: false
                - name: pelvic_height
                  value: 190.0
                  unit: mm
                  interval: [187.9, 192.1]
                  corrected: false
                scores:
                - name: ddh
                  side: right
                  value: 0
                  unit: '1'
                  interval: [0, 0]
                  label: absent
                  corrected: false
                - name: crowe
                  side: right
                  value: 0.0
                  unit: '1'
                  interval: [0.0, 0.0]
                  corrected: false
                - name: extrusion_index
                  side: right
                  value: 10.4
                  unit: '%'
                  interval: [8.5, 12.2]
                  corrected: false
                - name: ddh
                  side: left
                  value: 6
                  unit: '1'
                  interval: [6, 6]
                  label: present
                  mark: abnormal
                  corrected: false
                - name: crowe
                  side: left
                  value: 0.272
                  unit: '1'
                  interval: [0.262, 0.282]
                  label: IV
                  mark: abnormal
                  note: displaced
                  corrected: false
                - name: extrusion_index
                  side: left
                  value: 100.0
                  unit: '%'
                  interval: [100.0, 100.0]
                  corrected: false
                warnings:
                - {code: overcoverage, message: 'Right hip: centre-edge of 40 degrees or more (overcoverage).',
                  side: right}
                - {code: subluxation, message: 'Left hip: the head has risen out of its socket (Crowe
                    IV).', side: left}
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.11096367370376708983769489998493864093
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.94317914137143458181684409029936061717
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.32181747905967001603071011401706927601
                  sha256: 669b1d6d956c61db441d7dea64b711cb390e63d84f99abf417d2be7acde6d076
                  rows: 614
                  columns: 680
                  frame: 0
                  spacing_mm: [0.5, 0.5]
                  pixel_aspect: 1.0
                  calibration: magnification-corrected
                  side_source: dicom
                  sides_swapped: false
                  view: ap
                overlay:
                  media_type: image/jpeg
                  width: 1242
                  height: 1280
                  matrix:
                  - [1.223355, 0.0, 0.171109]
                  - [0.0, 1.223355, 99.041811]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: pelvis-xray, version: '5', sha256: 22731374bc4c1dbd00c37c5728788b5642581deb3c68d1ccf771154a3815813b,
                  evidence: simulation}
                models:
                - {name: pelvis-xray, version: '5', sha256: 22731374bc4c1dbd00c37c5728788b5642581deb3c68d1ccf771154a3815813b,
                  evidence: simulation}
                - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                  evidence: simulation}
                - {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                  evidence: simulation}
                options: {}
                predicted:
                  keypoints:
                  - {name: teardrop, side: right, x: 194.24, y: 334.79, confidence: 0.994, source: model}
                  - {name: sourcil_lateral, side: right, x: 102.58, y: 269.14, confidence: 0.993, source: model}
                  - {name: sourcil_medial, side: right, x: 160.39, y: 260.02, confidence: 0.779, source: model}
                  - {name: femoral_head_centre, side: right, x: 137.25, y: 305.63, confidence: 0.997,
                    source: model}
                  - {name: head_neck_junction, side: right, x: 135.33, y: 351.1, confidence: 0.995, source: model}
                  - {name: femoral_head_medial, side: right, x: 180.26, y: 304.14, confidence: 0.993,
                    source: model}
                  - {name: femoral_head_superior, side: right, x: 134.5, y: 262.98, confidence: 0.994,
                    source: model}
                  - {name: femoral_head_lateral, side: right, x: 93.61, y: 308.84, confidence: 0.984,
                    source: model}
                  - {name: femoral_neck_centre, side: right, x: 106.91, y: 338.76, confidence: 0.99, source: model}
                  - {name: lesser_trochanter, side: right, x: 134.73, y: 415.83, confidence: 0.994, source: model}
                  - {name: shaft_proximal, side: right, x: 80.74, y: 384.46, confidence: 0.989, source: model}
                  - {name: shaft_distal, side: right, x: 86.17, y: 545.95, confidence: 0.992, source: model}
                  - {name: ischial_tuberosity, side: right, x: 217.35, y: 431.94, confidence: 0.99, source: model}
                  - {name: iliac_crest, side: right, x: 158.47, y: 50.42, confidence: 0.85, source: model}
                  - {name: teardrop, side: left, x: 399.57, y: 334.93, confidence: 0.991, source: model}
                  - {name: sourcil_lateral, side: left, x: 490.86, y: 246.47, confidence: 0.994, source: model}
                  - {name: sourcil_medial, side: left, x: 421.96, y: 272.07, confidence: 0.961, source: model}
                  - {name: femoral_head_centre, side: left, x: 544.21, y: 193.02, confidence: 0.994, source: model}
                  - {name: head_neck_junction, side: left, x: 553.84, y: 231.85, confidence: 0.991, source: model}
                  - {name: femoral_head_medial, side: left, x: 505.17, y: 191.47, confidence: 0.986, source: model}
                  - {name: femoral_head_superior, side: left, x: 544.61, y: 154.84, confidence: 0.977,
                    source: model}
                  - {name: femoral_head_lateral, side: left, x: 582.78, y: 193.85, confidence: 0.986,
                    source: model}
                  - {name: femoral_neck_centre, side: left, x: 576.54, y: 217.55, confidence: 0.985, source: model}
                  - {name: lesser_trochanter, side: left, x: 571.74, y: 279.82, confidence: 0.986, source: model}
                  - {name: shaft_proximal, side: left, x: 615.14, y: 271.64, confidence: 0.989, source: model}
                  - {name: shaft_distal, side: left, x: 599.78, y: 433.16, confidence: 0.991, source: model}
                  - {name: ischial_tuberosity, side: left, x: 395.63, y: 431.33, confidence: 0.984, source: model}
                  - {name: iliac_crest, side: left, x: 487.09, y: 52.84, confidence: 0.898, source: model}
                  contours: []
                  withheld: []
                  withheld_contours: []
                  flags: []
                  warnings: []
                  errors:
                  - {name: teardrop, side: right, error: 1.0211360454559326}
                  - {name: sourcil_lateral, side: right, error: 0.7599461078643799}
                  - {name: sourcil_medial, side: right, error: 1.9279431055512646}
                  - {name: femoral_head_centre, side: right, error: 0.6126883625984192}
                  - {name: head_neck_junction, side: right, error: 0.7592675685882568}
                  - {name: femoral_head_medial, side: right, error: 1.0664013624191284}
                  - {name: femoral_head_superior, side: right, error: 1.1132322549819946}
                  - {name: femoral_head_lateral, side: right, error: 1.2256503105163574}
                  - {name: femoral_neck_centre, side: right, error: 1.126619577407837}
                  - {name: lesser_trochanter, side: right, error: 1.5271570682525635}
                  - {name: shaft_proximal, side: right, error: 1.852241039276123}
                  - {name: shaft_distal, side: right, error: 0.875164270401001}
                  - {name: ischial_tuberosity, side: right, error: 1.9705299139022827}
                  - {name: iliac_crest, side: right, error: 4.37180757522583}
                  - {name: teardrop, side: left, error: 1.5729466676712036}
                  - {name: sourcil_lateral, side: left, error: 0.9643411040306091}
                  - {name: sourcil_medial, side: left, error: 2.010408401489258}
                  - {name: femoral_head_centre, side: left, error: 0.993220329284668}
                  - {name: head_neck_junction, side: left, error: 1.0435523986816406}
                  - {name: femoral_head_medial, side: left, error: 1.7927353382110596}
                  - {name: femoral_head_superior, side: left, error: 1.6767573356628418}
                  - {name: femoral_head_lateral, side: left, error: 1.9070276021957397}
                  - {name: femoral_neck_centre, side: left, error: 1.9364489316940308}
                  - {name: lesser_trochanter, side: left, error: 2.3949623107910156}
                  - {name: shaft_proximal, side: left, error: 1.972996711730957}
                  - {name: shaft_distal, side: left, error: 0.9212784171104431}
                  - {name: ischial_tuberosity, side: left, error: 2.0573043823242188}
                  - {name: iliac_crest, side: left, error: 2.6102514266967773}
                  estimates:
                  - {name: tilt, value: -3.70755934715271, half_width: 4.61982908794845}
                  - {name: rotation, value: -5.205420255661011, half_width: 3.1421783118065876}
                  calibration:
                    centre_edge: {scale: 1.704, floor: 0.0, evidence: simulation}
                    tonnis: {scale: 1.241, floor: 0.0, evidence: simulation}
                    sharp: {scale: 1.614, floor: 0.0, evidence: simulation}
                    crowe: {scale: 1.219, floor: 0.0, evidence: simulation}
                    extrusion_index: {scale: 1.182, floor: 0.0, evidence: simulation}
                    cup_inclination: {scale: 0.969, floor: 0.0, evidence: simulation}
                    cup_anteversion: {scale: 1.004, floor: 0.0, evidence: simulation}
                    neck_shaft: {scale: 1.757, floor: 0.0, evidence: simulation}
                    femoral_offset: {scale: 2.29, floor: 0.0, evidence: simulation}
                    acetabular_offset: {scale: 1.908, floor: 0.0, evidence: simulation}
                    femoral_head_diameter: {scale: 1.024, floor: 0.0, evidence: simulation}
                    proximal_displacement: {scale: 1.135, floor: 0.0, evidence: simulation}
                    leg_length_difference: {scale: 1.326, floor: 0.0, evidence: simulation}
                    pelvic_obliquity: {scale: 1.182, floor: 0.0, evidence: simulation}
                    pelvic_height: {scale: 1.458, floor: 0.0, evidence: simulation}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 13.7, inference: 265.3, measure: 11.4, overlay: 36.5}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/child-pelvis:
    post:
      summary: Acetabular index, IHDI grade, migration and centre-edge, from birth to maturity
      operationId: child-pelvis
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: child-pelvis
                keypoints:
                - {name: triradiate, side: right, x: 199.42, y: 199.49, confidence: 0.787, source: model}
                - {name: acetabulum_lateral, side: right, x: 145.16, y: 177.21, confidence: 0.842, source: model}
                - {name: metaphysis_medial, side: right, x: 185.34, y: 234.85, confidence: 0.946, source: model}
                - {name: metaphysis_lateral, side: right, x: 129.41, y: 244.86, confidence: 0.943, source: model}
                - {name: h_point, side: right, x: 157.37, y: 239.86, confidence: 0.946, source: model}
                - {name: epiphysis_medial, side: right, x: 170.29, y: 218.1, confidence: 0.973, source: model}
                - {name: epiphysis_lateral, side: right, x: 145.01, y: 220.49, confidence: 0.953, source: model}
                - {name: triradiate, side: left, x: 419.77, y: 206.59, confidence: 0.857, source: model}
                - {name: acetabulum_lateral, side: left, x: 462.32, y: 172.97, confidence: 0.65, source: model}
                - {name: metaphysis_medial, side: left, x: 486.67, y: 235.61, confidence: 0.973, source: model}
                - {name: metaphysis_lateral, side: left, x: 540.65, y: 233.38, confidence: 0.972, source: model}
                - {name: h_point, side: left, x: 513.66, y: 234.5, confidence: 0.973, source: model}
                - {name: epiphysis_medial, side: left, x: 497.57, y: 219.37, confidence: 0.967, source: model}
                - {name: epiphysis_lateral, side: left, x: 524.13, y: 216.09, confidence: 0.924, source: model}
                contours: []
                flags:
                - {name: head_not_round, side: right}
                - {name: head_not_round, side: left}
                angles:
                - name: acetabular_index
                  side: right
                  value: 20.5
                  unit: deg
                  interval: [16.6, 24.4]
                  label: normal
                  corrected: false
                - {name: centre_edge, side: right, unit: deg, reason: under_five_years, corrected: false}
                - name: acetabular_index
                  side: left
                  value: 40.2
                  unit: deg
                  interval: [35.4, 45.0]
                  label: steep
                  mark: abnormal
                  corrected: false
                - {name: centre_edge, side: left, unit: deg, reason: under_five_years, corrected: false}
                distances: []
                scores:
                - {name: ihdi, side: right, unit: '1', label: I, corrected: false}
                - {name: migration_percentage, side: right, unit: '%', reason: epiphysis_too_small, corrected: false}
                - {name: ihdi, side: left, unit: '1', label: III, mark: abnormal, note: displaced, corrected: false}
                - {name: migration_percentage, side: left, unit: '%', reason: epiphysis_too_small, corrected: false}
                warnings: []
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.34101788147936841110032952225278084366
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.83663288511396222287073309397454292068
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.22684440385417456314062879730272814398
                  sha256: ce22c43f2b5b50a06b392f0ce6866254f5f382d9ef6c16ea1356b3438182aa17
                  rows: 456
                  columns: 646
                  frame: 0
                  spacing_mm: [0.2336, 0.2336]
                  pixel_aspect: 1.0
                  calibration: magnification-corrected
                  side_source: dicom
                  sides_swapped: false
                  age:
                    days: [304, 334]
                    source: patient_age
                  view: ap
                overlay:
                  media_type: image/jpeg
                  width: 1280
                  height: 981
                  matrix:
                  - [1.435827, 0.0, 0.445636]
                  - [0.0, 1.435827, 91.349247]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: child-pelvis, version: '3', sha256: 9ce55a8a597021f089ded422683e0284a22ffcb55320aebea945c6cb4b391eb4,
                  evidence: clinical-readers}
                models:
                - {name: child-pelvis, version: '3', sha256: 9ce55a8a597021f089ded422683e0284a22ffcb55320aebea945c6cb4b391eb4,
                  evidence: clinical-readers}
                - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                  evidence: simulation}
                - {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                  evidence: simulation}
                options: {}
                predicted:
                  keypoints:
                  - {name: triradiate, side: right, x: 199.42, y: 199.49, confidence: 0.787, source: model}
                  - {name: acetabulum_lateral, side: right, x: 145.16, y: 177.21, confidence: 0.842, source: model}
                  - {name: metaphysis_medial, side: right, x: 185.34, y: 234.85, confidence: 0.946, source: model}
                  - {name: metaphysis_lateral, side: right, x: 129.41, y: 244.86, confidence: 0.943, source: model}
                  - {name: h_point, side: right, x: 157.37, y: 239.86, confidence: 0.946, source: model}
                  - {name: epiphysis_medial, side: right, x: 170.29, y: 218.1, confidence: 0.973, source: model}
                  - {name: epiphysis_lateral, side: right, x: 145.01, y: 220.49, confidence: 0.953, source: model}
                  - {name: triradiate, side: left, x: 419.77, y: 206.59, confidence: 0.857, source: model}
                  - {name: acetabulum_lateral, side: left, x: 462.32, y: 172.97, confidence: 0.65, source: model}
                  - {name: metaphysis_medial, side: left, x: 486.67, y: 235.61, confidence: 0.973, source: model}
                  - {name: metaphysis_lateral, side: left, x: 540.65, y: 233.38, confidence: 0.972, source: model}
                  - {name: h_point, side: left, x: 513.66, y: 234.5, confidence: 0.973, source: model}
                  - {name: epiphysis_medial, side: left, x: 497.57, y: 219.37, confidence: 0.967, source: model}
                  - {name: epiphysis_lateral, side: left, x: 524.13, y: 216.09, confidence: 0.924, source: model}
                  contours: []
                  withheld: []
                  withheld_contours: []
                  flags:
                  - {name: head_not_round, side: right}
                  - {name: head_not_round, side: left}
                  warnings: []
                  errors:
                  - {name: triradiate, side: right, error: 2.067419422620236}
                  - {name: acetabulum_lateral, side: right, error: 1.4149338004299448}
                  - {name: metaphysis_medial, side: right, error: 1.1158427471111867}
                  - {name: metaphysis_lateral, side: right, error: 1.3192558923536348}
                  - {name: h_point, side: right, error: 2.310506929020479}
                  - {name: epiphysis_medial, side: right, error: 1.8447431112233295}
                  - {name: epiphysis_lateral, side: right, error: 2.0181320580591073}
                  - {name: triradiate, side: left, error: 2.035427560804237}
                  - {name: acetabulum_lateral, side: left, error: 2.3745689886320065}
                  - {name: metaphysis_medial, side: left, error: 1.181890457917433}
                  - {name: metaphysis_lateral, side: left, error: 1.574917225843535}
                  - {name: h_point, side: left, error: 1.7336736050986303}
                  - {name: epiphysis_medial, side: left, error: 2.2294898390269964}
                  - {name: epiphysis_lateral, side: left, error: 2.2387743883138853}
                  estimates:
                  - {name: tilt, value: 4.125066757202148, half_width: 4.774517059326172}
                  - {name: rotation, value: 0.5585498809814453, half_width: 2.4891109521389008}
                  calibration:
                    acetabular_index: {scale: 1.322, floor: 0.0, evidence: clinical-readers}
                    migration_percentage: {scale: 2.602, floor: 0.0, evidence: clinical-readers}
                    centre_edge: {scale: 1.066, floor: 0.0, evidence: simulation}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 10.3, inference: 159.5, measure: 7.2, overlay: 16.3}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
        description: The file under any content type, or in `multipart/related; type="application/dicom"`.
  /v1/child-pelvis/report:
    post:
      summary: The result of child-pelvis with a reader's keypoints in place of the model's
      operationId: child-pelvis-report
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: child-pelvis
                keypoints:
                - {name: triradiate, side: right, x: 199.42, y: 199.49, confidence: 0.787, source: model}
                - {name: acetabulum_lateral, side: right, x: 145.16, y: 177.21, confidence: 0.842, source: model}
                - {name: metaphysis_medial, side: right, x: 185.34, y: 234.85, confidence: 0.946, source: model}
                - {name: metaphysis_lateral, side: right, x: 129.41, y: 244.86, confidence: 0.943, source: model}
                - {name: h_point, side: right, x: 157.37, y: 239.86, confidence: 0.946, source: model}
                - {name: epiphysis_medial, side: right, x: 170.29, y: 218.1, confidence: 0.973, source: model}
                - {name: epiphysis_lateral, side: right, x: 145.01, y: 220.49, confidence: 0.953, source: model}
                - {name: triradiate, side: left, x: 419.77, y: 206.59, confidence: 0.857, source: model}
                - {name: acetabulum_lateral, side: left, x: 462.32, y: 172.97, confidence: 0.65, source: model}
                - {name: metaphysis_medial, side: left, x: 486.67, y: 235.61, confidence: 0.973, source: model}
                - {name: metaphysis_lateral, side: left, x: 540.65, y: 233.38, confidence: 0.972, source: model}
                - {name: h_point, side: left, x: 513.66, y: 234.5, confidence: 0.973, source: model}
                - {name: epiphysis_medial, side: left, x: 497.57, y: 219.37, confidence: 0.967, source: model}
                - {name: epiphysis_lateral, side: left, x: 524.13, y: 216.09, confidence: 0.924, source: model}
                contours: []
                flags:
                - {name: head_not_round, side: right}
                - {name: head_not_round, side: left}
                angles:
                - name: acetabular_index
                  side: right
                  value: 20.5
                  unit: deg
                  interval: [16.6, 24.4]
                  label: normal
                  corrected: false
                - {name: centre_edge, side: right, unit: deg, reason: under_five_years, corrected: false}
                - name: acetabular_index
                  side: left
                  value: 40.2
                  unit: deg
                  interval: [35.4, 45.0]
                  label: steep
                  mark: abnormal
                  corrected: false
                - {name: centre_edge, side: left, unit: deg, reason: under_five_years, corrected: false}
                distances: []
                scores:
                - {name: ihdi, side: right, unit: '1', label: I, corrected: false}
                - {name: migration_percentage, side: right, unit: '%', reason: epiphysis_too_small, corrected: false}
                - {name: ihdi, side: left, unit: '1', label: III, mark: abnormal, note: displaced, corrected: false}
                - {name: migration_percentage, side: left, unit: '%', reason: epiphysis_too_small, corrected: false}
                warnings: []
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.34101788147936841110032952225278084366
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.83663288511396222287073309397454292068
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.22684440385417456314062879730272814398
                  sha256: ce22c43f2b5b50a06b392f0ce6866254f5f382d9ef6c16ea1356b3438182aa17
                  rows: 456
                  columns: 646
                  frame: 0
                  spacing_mm: [0.2336, 0.2336]
                  pixel_aspect: 1.0
                  calibration: magnification-corrected
                  side_source: dicom
                  sides_swapped: false
                  age:
                    days: [304, 334]
                    source: patient_age
                  view: ap
                overlay:
                  media_type: image/jpeg
                  width: 1280
                  height: 981
                  matrix:
                  - [1.435827, 0.0, 0.445636]
                  - [0.0, 1.435827, 91.349247]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: child-pelvis, version: '3', sha256: 9ce55a8a597021f089ded422683e0284a22ffcb55320aebea945c6cb4b391eb4,
                  evidence: clinical-readers}
                models:
                - {name: child-pelvis, version: '3', sha256: 9ce55a8a597021f089ded422683e0284a22ffcb55320aebea945c6cb4b391eb4,
                  evidence: clinical-readers}
                - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                  evidence: simulation}
                - {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                  evidence: simulation}
                options: {}
                predicted:
                  keypoints:
                  - {name: triradiate, side: right, x: 199.42, y: 199.49, confidence: 0.787, source: model}
                  - {name: acetabulum_lateral, side: right, x: 145.16, y: 177.21, confidence: 0.842, source: model}
                  - {name: metaphysis_medial, side: right, x: 185.34, y: 234.85, confidence: 0.946, source: model}
                  - {name: metaphysis_lateral, side: right, x: 129.41, y: 244.86, confidence: 0.943, source: model}
                  - {name: h_point, side: right, x: 157.37, y: 239.86, confidence: 0.946, source: model}
                  - {name: epiphysis_medial, side: right, x: 170.29, y: 218.1, confidence: 0.973, source: model}
                  - {name: epiphysis_lateral, side: right, x: 145.01, y: 220.49, confidence: 0.953, source: model}
                  - {name: triradiate, side: left, x: 419.77, y: 206.59, confidence: 0.857, source: model}
                  - {name: acetabulum_lateral, side: left, x: 462.32, y: 172.97, confidence: 0.65, source: model}
                  - {name: metaphysis_medial, side: left, x: 486.67, y: 235.61, confidence: 0.973, source: model}
                  - {name: metaphysis_lateral, side: left, x: 540.65, y: 233.38, confidence: 0.972, source: model}
                  - {name: h_point, side: left, x: 513.66, y: 234.5, confidence: 0.973, source: model}
                  - {name: epiphysis_medial, side: left, x: 497.57, y: 219.37, confidence: 0.967, source: model}
                  - {name: epiphysis_lateral, side: left, x: 524.13, y: 216.09, confidence: 0.924, source: model}
                  contours: []
                  withheld: []
                  withheld_contours: []
                  flags:
                  - {name: head_not_round, side: right}
                  - {name: head_not_round, side: left}
                  warnings: []
                  errors:
                  - {name: triradiate, side: right, error: 2.067419422620236}
                  - {name: acetabulum_lateral, side: right, error: 1.4149338004299448}
                  - {name: metaphysis_medial, side: right, error: 1.1158427471111867}
                  - {name: metaphysis_lateral, side: right, error: 1.3192558923536348}
                  - {name: h_point, side: right, error: 2.310506929020479}
                  - {name: epiphysis_medial, side: right, error: 1.8447431112233295}
                  - {name: epiphysis_lateral, side: right, error: 2.0181320580591073}
                  - {name: triradiate, side: left, error: 2.035427560804237}
                  - {name: acetabulum_lateral, side: left, error: 2.3745689886320065}
                  - {name: metaphysis_medial, side: left, error: 1.181890457917433}
                  - {name: metaphysis_lateral, side: left, error: 1.574917225843535}
                  - {name: h_point, side: left, error: 1.7336736050986303}
                  - {name: epiphysis_medial, side: left, error: 2.2294898390269964}
                  - {name: epiphysis_lateral, side: left, error: 2.2387743883138853}
                  estimates:
                  - {name: tilt, value: 4.125066757202148, half_width: 4.774517059326172}
                  - {name: rotation, value: 0.5585498809814453, half_width: 2.4891109521389008}
                  calibration:
                    acetabular_index: {scale: 1.322, floor: 0.0, evidence: clinical-readers}
                    migration_percentage: {scale: 2.602, floor: 0.0, evidence: clinical-readers}
                    centre_edge: {scale: 1.066, floor: 0.0, evidence: simulation}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 10.3, inference: 159.5, measure: 7.2, overlay: 16.3}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/hip-ultrasound:
    post:
      summary: Femoral head coverage, Graf's angles and type on a coronal infant hip, still or loop
      operationId: hip-ultrasound
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: hip-ultrasound
                keypoints:
                - {name: baseline_cranial, side: left, x: 82.52, y: 221.47, confidence: 0.965, source: model}
                - {name: baseline_caudal, side: left, x: 169.71, y: 216.67, confidence: 0.986, source: model}
                - {name: roof_tangent, side: left, x: 202.45, y: 219.92, confidence: 0.99, source: model}
                - {name: ilium_lower_limb, side: left, x: 255.35, y: 291.48, confidence: 0.985, source: model}
                - {name: bony_rim, side: left, x: 208.61, y: 228.05, confidence: 0.99, source: model}
                - {name: labrum, side: left, x: 268.27, y: 130.59, confidence: 0.986, source: model}
                - {name: head_lateral, side: left, x: 355.84, y: 93.86, confidence: 0.996, source: model}
                - {name: head_medial, side: left, x: 367.95, y: 313.73, confidence: 0.994, source: model}
                contours:
                - name: ilium
                  side: left
                  points:
                  - [260.78, 300.28]
                  - [261.1, 294.07]
                  - [253.67, 283.0]
                  - [220.87, 246.56]
                  - [216.71, 241.01]
                  - [209.6, 223.72]
                  - [203.71, 217.18]
                  - [198.53, 214.24]
                  - [184.42, 211.72]
                  - [176.34, 213.08]
                  - [165.68, 212.52]
                  - [158.49, 213.92]
                  - [145.13, 214.11]
                  - [139.71, 215.61]
                  - [125.46, 215.75]
                  - [118.26, 217.15]
                  - [60.33, 218.57]
                  - [59.26, 238.99]
                  - [78.84, 239.12]
                  - [79.77, 238.28]
                  - [103.83, 237.76]
                  - [104.77, 236.92]
                  - [114.53, 237.43]
                  - [123.5, 236.12]
                  - [148.4, 236.54]
                  - [170.83, 233.26]
                  - [184.14, 233.96]
                  - [191.06, 237.88]
                  - [199.47, 247.22]
                  - [210.03, 266.47]
                  - [237.79, 297.3]
                  - [250.78, 304.21]
                  - [257.93, 303.69]
                  source: model
                - name: femoral_head
                  side: left
                  points:
                  - [351.69, 94.09]
                  - [335.48, 97.69]
                  - [317.26, 105.64]
                  - [303.48, 113.82]
                  - [284.94, 127.98]
                  - [282.09, 131.39]
                  - [278.12, 139.19]
                  - [272.42, 146.01]
                  - [263.36, 166.01]
                  - [263.18, 169.56]
                  - [257.99, 183.53]
                  - [257.48, 193.3]
                  - [258.32, 194.23]
                  - [256.13, 219.04]
                  - [259.69, 236.14]
                  - [265.91, 253.38]
                  - [274.08, 267.16]
                  - [284.18, 278.37]
                  - [295.3, 286.96]
                  - [332.45, 308.49]
                  - [342.91, 312.6]
                  - [357.96, 314.28]
                  - [358.89, 313.44]
                  - [365.1, 313.76]
                  - [378.61, 310.91]
                  - [382.16, 311.09]
                  - [398.41, 306.61]
                  - [424.95, 292.86]
                  - [437.04, 282.82]
                  - [456.61, 249.13]
                  - [464.64, 231.75]
                  - [466.84, 223.85]
                  - [468.19, 198.11]
                  - [464.54, 182.79]
                  - [464.73, 179.23]
                  - [460.24, 162.98]
                  - [455.52, 151.16]
                  - [441.45, 130.84]
                  - [432.2, 120.56]
                  - [420.98, 113.74]
                  - [415.05, 108.09]
                  - [403.79, 102.16]
                  - [397.62, 100.95]
                  - [394.16, 98.99]
                  - [382.76, 95.72]
                  source: model
                - name: labrum
                  side: left
                  points:
                  - [283.11, 111.86]
                  - [275.22, 109.66]
                  - [260.46, 119.57]
                  - [254.66, 128.17]
                  - [249.95, 133.26]
                  - [247.89, 138.5]
                  - [247.52, 145.6]
                  - [249.06, 150.13]
                  - [251.59, 152.93]
                  - [257.71, 155.03]
                  - [262.15, 155.27]
                  - [265.79, 153.68]
                  - [274.2, 146.11]
                  - [280.04, 136.62]
                  - [280.22, 133.07]
                  - [283.16, 127.88]
                  - [284.8, 113.73]
                  source: model
                flags: []
                angles:
                - name: alpha
                  side: left
                  value: 56.7
                  unit: deg
                  interval: [48.5, 64.9]
                  corrected: false
                - name: beta
                  side: left
                  value: 55.4
                  unit: deg
                  interval: [50.0, 60.8]
                  corrected: false
                distances:
                - {name: femoral_head_diameter, side: left, value: 16.0, unit: mm, corrected: false}
                scores:
                - name: femoral_head_coverage
                  side: left
                  value: 49.0
                  unit: '%'
                  interval: [45.4, 52.5]
                  label: ddh
                  mark: borderline
                  corrected: false
                - {name: graf, side: left, unit: '1', label: I/IIa, mark: borderline, corrected: false}
                - {name: standard_plane, side: left, value: 0.993, unit: '1', label: standard, corrected: false}
                warnings:
                - {code: borderline, message: 'Near a limit (Head coverage, Graf type).', side: left}
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.95996468062578303903285703646674839800
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.12832043522932530672736484538605664658
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.11340532107437132811121372791704607363
                  sha256: 4f33ab8b11dacc8d9ebd050394dcfa20d13a1bc8822c996bc8e1b84853c01d74
                  rows: 546
                  columns: 572
                  frame: 0
                  spacing_mm: [0.07272727272727272, 0.07272727272727272]
                  pixel_aspect: 1.0
                  calibration: ultrasound-region
                  side_source: dicom
                  sides_swapped: false
                  age:
                    days: [49, 55]
                    source: patient_age
                overlay:
                  media_type: image/jpeg
                  width: 1162
                  height: 1280
                  matrix:
                  - [2.031706, 0.0, 0.448017]
                  - [0.0, 2.031706, 36.360191]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: hip-ultrasound, version: '4', sha256: 2ceefcf2a5c1d696ad80bc5c66819c2d544837633fa87dbcb6f44d28111b975b,
                  evidence: model-labelled}
                models:
                - {name: hip-ultrasound, version: '4', sha256: 2ceefcf2a5c1d696ad80bc5c66819c2d544837633fa87dbcb6f44d28111b975b,
                  evidence: model-labelled}
                options: {}
                predicted:
                  keypoints:
                  - {name: baseline_cranial, side: left, x: 82.52, y: 221.47, confidence: 0.965, source: model}
                  - {name: baseline_caudal, side: left, x: 169.71, y: 216.67, confidence: 0.986, source: model}
                  - {name: roof_tangent, side: left, x: 202.45, y: 219.92, confidence: 0.99, source: model}
                  - {name: ilium_lower_limb, side: left, x: 255.35, y: 291.48, confidence: 0.985, source: model}
                  - {name: bony_rim, side: left, x: 208.61, y: 228.05, confidence: 0.99, source: model}
                  - {name: labrum, side: left, x: 268.27, y: 130.59, confidence: 0.986, source: model}
                  - {name: head_lateral, side: left, x: 355.84, y: 93.86, confidence: 0.996, source: model}
                  - {name: head_medial, side: left, x: 367.95, y: 313.73, confidence: 0.994, source: model}
                  contours:
                  - name: ilium
                    side: left
                    points:
                    - [260.78, 300.28]
                    - [261.1, 294.07]
                    - [253.67, 283.0]
                    - [220.87, 246.56]
                    - [216.71, 241.01]
                    - [209.6, 223.72]
                    - [203.71, 217.18]
                    - [198.53, 214.24]
                    - [184.42, 211.72]
                    - [176.34, 213.08]
                    - [165.68, 212.52]
                    - [158.49, 213.92]
                    - [145.13, 214.11]
                    - [139.71, 215.61]
                    - [125.46, 215.75]
                    - [118.26, 217.15]
                    - [60.33, 218.57]
                    - [59.26, 238.99]
                    - [78.84, 239.12]
                    - [79.77, 238.28]
                    - [103.83, 237.76]
                    - [104.77, 236.92]
                    - [114.53, 237.43]
                    - [123.5, 236.12]
                    - [148.4, 236.54]
                    - [170.83, 233.26]
                    - [184.14, 233.96]
                    - [191.06, 237.88]
                    - [199.47, 247.22]
                    - [210.03, 266.47]
                    - [237.79, 297.3]
                    - [250.78, 304.21]
                    - [257.93, 303.69]
                    source: model
                  - name: femoral_head
                    side: left
                    points:
                    - [351.69, 94.09]
                    - [335.48, 97.69]
                    - [317.26, 105.64]
                    - [303.48, 113.82]
                    - [284.94, 127.98]
                    - [282.09, 131.39]
                    - [278.12, 139.19]
                    - [272.42, 146.01]
                    - [263.36, 166.01]
                    - [263.18, 169.56]
                    - [257.99, 183.53]
                    - [257.48, 193.3]
                    - [258.32, 194.23]
                    - [256.13, 219.04]
                    - [259.69, 236.14]
                    - [265.91, 253.38]
                    - [274.08, 267.16]
                    - [284.18, 278.37]
                    - [295.3, 286.96]
                    - [332.45, 308.49]
                    - [342.91, 312.6]
                    - [357.96, 314.28]
                    - [358.89, 313.44]
                    - [365.1, 313.76]
                    - [378.61, 310.91]
                    - [382.16, 311.09]
                    - [398.41, 306.61]
                    - [424.95, 292.86]
                    - [437.04, 282.82]
                    - [456.61, 249.13]
                    - [464.64, 231.75]
                    - [466.84, 223.85]
                    - [468.19, 198.11]
                    - [464.54, 182.79]
                    - [464.73, 179.23]
                    - [460.24, 162.98]
                    - [455.52, 151.16]
                    - [441.45, 130.84]
                    - [432.2, 120.56]
                    - [420.98, 113.74]
                    - [415.05, 108.09]
                    - [403.79, 102.16]
                    - [397.62, 100.95]
                    - [394.16, 98.99]
                    - [382.76, 95.72]
                    source: model
                  - name: labrum
                    side: left
                    points:
                    - [283.11, 111.86]
                    - [275.22, 109.66]
                    - [260.46, 119.57]
                    - [254.66, 128.17]
                    - [249.95, 133.26]
                    - [247.89, 138.5]
                    - [247.52, 145.6]
                    - [249.06, 150.13]
                    - [251.59, 152.93]
                    - [257.71, 155.03]
                    - [262.15, 155.27]
                    - [265.79, 153.68]
                    - [274.2, 146.11]
                    - [280.04, 136.62]
                    - [280.22, 133.07]
                    - [283.16, 127.88]
                    - [284.8, 113.73]
                    source: model
                  withheld: []
                  withheld_contours: []
                  flags: []
                  warnings: []
                  errors:
                  - {name: baseline_cranial, side: left, error: 3.470065896792376}
                  - {name: baseline_caudal, side: left, error: 2.2980019191063903}
                  - {name: roof_tangent, side: left, error: 2.1218621887806544}
                  - {name: ilium_lower_limb, side: left, error: 3.0555447663519057}
                  - {name: bony_rim, side: left, error: 2.3531297017609405}
                  - {name: labrum, side: left, error: 4.429238495328795}
                  - {name: head_lateral, side: left, error: 4.451422301829335}
                  - {name: head_medial, side: left, error: 4.2770002600554555}
                  estimates:
                  - {name: standard_plane, side: left, value: 0.9928383827209473, half_width: 0.0}
                  calibration:
                    alpha: {scale: 0.92, floor: 7.5, evidence: clinical-readers}
                    beta: {scale: 1.461, floor: 0.0, evidence: model-labelled}
                    femoral_head_coverage: {scale: 0.711, floor: 0.0, evidence: model-labelled}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 10.0, inference: 73.6, measure: 5.6, overlay: 19.3}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
        description: The file under any content type, or in `multipart/related; type="application/dicom"`.
  /v1/hip-ultrasound/report:
    post:
      summary: The result of hip-ultrasound with a reader's keypoints in place of the model's
      operationId: hip-ultrasound-report
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: hip-ultrasound
                keypoints:
                - {name: baseline_cranial, side: left, x: 82.52, y: 221.47, confidence: 0.965, source: model}
                - {name: baseline_caudal, side: left, x: 169.71, y: 216.67, confidence: 0.986, source: model}
                - {name: roof_tangent, side: left, x: 202.45, y: 219.92, confidence: 0.99, source: model}
                - {name: ilium_lower_limb, side: left, x: 255.35, y: 291.48, confidence: 0.985, source: model}
                - {name: bony_rim, side: left, x: 208.61, y: 228.05, confidence: 0.99, source: model}
                - {name: labrum, side: left, x: 268.27, y: 130.59, confidence: 0.986, source: model}
                - {name: head_lateral, side: left, x: 355.84, y: 93.86, confidence: 0.996, source: model}
                - {name: head_medial, side: left, x: 367.95, y: 313.73, confidence: 0.994, source: model}
                contours:
                - name: ilium
                  side: left
                  points:
                  - [260.78, 300.28]
                  - [261.1, 294.07]
                  - [253.67, 283.0]
                  - [220.87, 246.56]
                  - [216.71, 241.01]
                  - [209.6, 223.72]
                  - [203.71, 217.18]
                  - [198.53, 214.24]
                  - [184.42, 211.72]
                  - [176.34, 213.08]
                  - [165.68, 212.52]
                  - [158.49, 213.92]
                  - [145.13, 214.11]
                  - [139.71, 215.61]
                  - [125.46, 215.75]
                  - [118.26, 217.15]
                  - [60.33, 218.57]
                  - [59.26, 238.99]
                  - [78.84, 239.12]
                  - [79.77, 238.28]
                  - [103.83, 237.76]
                  - [104.77, 236.92]
                  - [114.53, 237.43]
                  - [123.5, 236.12]
                  - [148.4, 236.54]
                  - [170.83, 233.26]
                  - [184.14, 233.96]
                  - [191.06, 237.88]
                  - [199.47, 247.22]
                  - [210.03, 266.47]
                  - [237.79, 297.3]
                  - [250.78, 304.21]
                  - [257.93, 303.69]
                  source: model
                - name: femoral_head
                  side: left
                  points:
                  - [351.69, 94.09]
                  - [335.48, 97.69]
                  - [317.26, 105.64]
                  - [303.48, 113.82]
                  - [284.94, 127.98]
                  - [282.09, 131.39]
                  - [278.12, 139.19]
                  - [272.42, 146.01]
                  - [263.36, 166.01]
                  - [263.18, 169.56]
                  - [257.99, 183.53]
                  - [257.48, 193.3]
                  - [258.32, 194.23]
                  - [256.13, 219.04]
                  - [259.69, 236.14]
                  - [265.91, 253.38]
                  - [274.08, 267.16]
                  - [284.18, 278.37]
                  - [295.3, 286.96]
                  - [332.45, 308.49]
                  - [342.91, 312.6]
                  - [357.96, 314.28]
                  - [358.89, 313.44]
                  - [365.1, 313.76]
                  - [378.61, 310.91]
                  - [382.16, 311.09]
                  - [398.41, 306.61]
                  - [424.95, 292.86]
                  - [437.04, 282.82]
                  - [456.61, 249.13]
                  - [464.64, 231.75]
                  - [466.84, 223.85]
                  - [468.19, 198.11]
                  - [464.54, 182.79]
                  - [464.73, 179.23]
                  - [460.24, 162.98]
                  - [455.52, 151.16]
                  - [441.45, 130.84]
                  - [432.2, 120.56]
                  - [420.98, 113.74]
                  - [415.05, 108.09]
                  - [403.79, 102.16]
                  - [397.62, 100.95]
                  - [394.16, 98.99]
                  - [382.76, 95.72]
                  source: model
                - name: labrum
                  side: left
                  points:
                  - [283.11, 111.86]
                  - [275.22, 109.66]
                  - [260.46, 119.57]
                  - [254.66, 128.17]
                  - [249.95, 133.26]
                  - [247.89, 138.5]
                  - [247.52, 145.6]
                  - [249.06, 150.13]
                  - [251.59, 152.93]
                  - [257.71, 155.03]
                  - [262.15, 155.27]
                  - [265.79, 153.68]
                  - [274.2, 146.11]
                  - [280.04, 136.62]
                  - [280.22, 133.07]
                  - [283.16, 127.88]
                  - [284.8, 113.73]
                  source: model
                flags: []
                angles:
                - name: alpha
                  side: left
                  value: 56.7
                  unit: deg
                  interval: [48.5, 64.9]
                  corrected: false
                - name: beta
                  side: left
                  value: 55.4
                  unit: deg
                  interval: [50.0, 60.8]
                  corrected: false
                distances:
                - {name: femoral_head_diameter, side: left, value: 16.0, unit: mm, corrected: false}
                scores:
                - name: femoral_head_coverage
                  side: left
                  value: 49.0
                  unit: '%'
                  interval: [45.4, 52.5]
                  label: ddh
                  mark: borderline
                  corrected: false
                - {name: graf, side: left, unit: '1', label: I/IIa, mark: borderline, corrected: false}
                - {name: standard_plane, side: left, value: 0.993, unit: '1', label: standard, corrected: false}
                warnings:
                - {code: borderline, message: 'Near a limit (Head coverage, Graf type).', side: left}
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.95996468062578303903285703646674839800
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.12832043522932530672736484538605664658
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.11340532107437132811121372791704607363
                  sha256: 4f33ab8b11dacc8d9ebd050394dcfa20d13a1bc8822c996bc8e1b84853c01d74
                  rows: 546
                  columns: 572
                  frame: 0
                  spacing_mm: [0.07272727272727272, 0.07272727272727272]
                  pixel_aspect: 1.0
                  calibration: ultrasound-region
                  side_source: dicom
                  sides_swapped: false
                  age:
                    days: [49, 55]
                    source: patient_age
                overlay:
                  media_type: image/jpeg
                  width: 1162
                  height: 1280
                  matrix:
                  - [2.031706, 0.0, 0.448017]
                  - [0.0, 2.031706, 36.360191]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: hip-ultrasound, version: '4', sha256: 2ceefcf2a5c1d696ad80bc5c66819c2d544837633fa87dbcb6f44d28111b975b,
                  evidence: model-labelled}
                models:
                - {name: hip-ultrasound, version: '4', sha256: 2ceefcf2a5c1d696ad80bc5c66819c2d544837633fa87dbcb6f44d28111b975b,
                  evidence: model-labelled}
                options: {}
                predicted:
                  keypoints:
                  - {name: baseline_cranial, side: left, x: 82.52, y: 221.47, confidence: 0.965, source: model}
                  - {name: baseline_caudal, side: left, x: 169.71, y: 216.67, confidence: 0.986, source: model}
                  - {name: roof_tangent, side: left, x: 202.45, y: 219.92, confidence: 0.99, source: model}
                  - {name: ilium_lower_limb, side: left, x: 255.35, y: 291.48, confidence: 0.985, source: model}
                  - {name: bony_rim, side: left, x: 208.61, y: 228.05, confidence: 0.99, source: model}
                  - {name: labrum, side: left, x: 268.27, y: 130.59, confidence: 0.986, source: model}
                  - {name: head_lateral, side: left, x: 355.84, y: 93.86, confidence: 0.996, source: model}
                  - {name: head_medial, side: left, x: 367.95, y: 313.73, confidence: 0.994, source: model}
                  contours:
                  - name: ilium
                    side: left
                    points:
                    - [260.78, 300.28]
                    - [261.1, 294.07]
                    - [253.67, 283.0]
                    - [220.87, 246.56]
                    - [216.71, 241.01]
                    - [209.6, 223.72]
                    - [203.71, 217.18]
                    - [198.53, 214.24]
                    - [184.42, 211.72]
                    - [176.34, 213.08]
                    - [165.68, 212.52]
                    - [158.49, 213.92]
                    - [145.13, 214.11]
                    - [139.71, 215.61]
                    - [125.46, 215.75]
                    - [118.26, 217.15]
                    - [60.33, 218.57]
                    - [59.26, 238.99]
                    - [78.84, 239.12]
                    - [79.77, 238.28]
                    - [103.83, 237.76]
                    - [104.77, 236.92]
                    - [114.53, 237.43]
                    - [123.5, 236.12]
                    - [148.4, 236.54]
                    - [170.83, 233.26]
                    - [184.14, 233.96]
                    - [191.06, 237.88]
                    - [199.47, 247.22]
                    - [210.03, 266.47]
                    - [237.79, 297.3]
                    - [250.78, 304.21]
                    - [257.93, 303.69]
                    source: model
                  - name: femoral_head
                    side: left
                    points:
                    - [351.69, 94.09]
                    - [335.48, 97.69]
                    - [317.26, 105.64]
                    - [303.48, 113.82]
                    - [284.94, 127.98]
                    - [282.09, 131.39]
                    - [278.12, 139.19]
                    - [272.42, 146.01]
                    - [263.36, 166.01]
                    - [263.18, 169.56]
                    - [257.99, 183.53]
                    - [257.48, 193.3]
                    - [258.32, 194.23]
                    - [256.13, 219.04]
                    - [259.69, 236.14]
                    - [265.91, 253.38]
                    - [274.08, 267.16]
                    - [284.18, 278.37]
                    - [295.3, 286.96]
                    - [332.45, 308.49]
                    - [342.91, 312.6]
                    - [357.96, 314.28]
                    - [358.89, 313.44]
                    - [365.1, 313.76]
                    - [378.61, 310.91]
                    - [382.16, 311.09]
                    - [398.41, 306.61]
                    - [424.95, 292.86]
                    - [437.04, 282.82]
                    - [456.61, 249.13]
                    - [464.64, 231.75]
                    - [466.84, 223.85]
                    - [468.19, 198.11]
                    - [464.54, 182.79]
                    - [464.73, 179.23]
                    - [460.24, 162.98]
                    - [455.52, 151.16]
                    - [441.45, 130.84]
                    - [432.2, 120.56]
                    - [420.98, 113.74]
                    - [415.05, 108.09]
                    - [403.79, 102.16]
                    - [397.62, 100.95]
                    - [394.16, 98.99]
                    - [382.76, 95.72]
                    source: model
                  - name: labrum
                    side: left
                    points:
                    - [283.11, 111.86]
                    - [275.22, 109.66]
                    - [260.46, 119.57]
                    - [254.66, 128.17]
                    - [249.95, 133.26]
                    - [247.89, 138.5]
                    - [247.52, 145.6]
                    - [249.06, 150.13]
                    - [251.59, 152.93]
                    - [257.71, 155.03]
                    - [262.15, 155.27]
                    - [265.79, 153.68]
                    - [274.2, 146.11]
                    - [280.04, 136.62]
                    - [280.22, 133.07]
                    - [283.16, 127.88]
                    - [284.8, 113.73]
                    source: model
                  withheld: []
                  withheld_contours: []
                  flags: []
                  warnings: []
                  errors:
                  - {name: baseline_cranial, side: left, error: 3.470065896792376}
                  - {name: baseline_caudal, side: left, error: 2.2980019191063903}
                  - {name: roof_tangent, side: left, error: 2.1218621887806544}
                  - {name: ilium_lower_limb, side: left, error: 3.0555447663519057}
                  - {name: bony_rim, side: left, error: 2.3531297017609405}
                  - {name: labrum, side: left, error: 4.429238495328795}
                  - {name: head_lateral, side: left, error: 4.451422301829335}
                  - {name: head_medial, side: left, error: 4.2770002600554555}
                  estimates:
                  - {name: standard_plane, side: left, value: 0.9928383827209473, half_width: 0.0}
                  calibration:
                    alpha: {scale: 0.92, floor: 7.5, evidence: clinical-readers}
                    beta: {scale: 1.461, floor: 0.0, evidence: model-labelled}
                    femoral_head_coverage: {scale: 0.711, floor: 0.0, evidence: model-labelled}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 10.0, inference: 73.6, measure: 5.6, overlay: 19.3}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/perthes:
    post:
      summary: Outline of the proximal femur and a Perthes score, for children of 2 to 11
      operationId: perthes
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: perthes
                keypoints:
                - {name: physis_medial, side: right, x: 196.65, y: 257.36, confidence: 0.992, source: model}
                - {name: physis_lateral, side: right, x: 134.17, y: 247.01, confidence: 0.986, source: model}
                - {name: acetabulum_lateral, side: right, x: 140.6, y: 216.41, confidence: 0.575, source: model}
                - {name: triradiate, side: right, x: 209.54, y: 232.75, confidence: 0.929, source: model}
                - {name: physis_medial, side: left, x: 402.1, y: 262.54, confidence: 0.982, source: model}
                - {name: physis_lateral, side: left, x: 465.74, y: 258.62, confidence: 0.989, source: model}
                - {name: acetabulum_lateral, side: left, x: 462.29, y: 219.52, confidence: 0.766, source: model}
                - {name: triradiate, side: left, x: 393.14, y: 228.28, confidence: 0.859, source: model}
                contours:
                - name: proximal_femur
                  side: right
                  points:
                  - [159.35, 378.67]
                  - [157.91, 368.47]
                  - [156.86, 359.37]
                  - [156.14, 351.28]
                  - [156.09, 340.3]
                  - [156.66, 331.27]
                  - [157.49, 321.05]
                  - [158.23, 311.81]
                  - [161.17, 302.22]
                  - [166.05, 292.79]
                  - [171.37, 285.17]
                  - [176.0, 276.96]
                  - [182.11, 269.93]
                  - [190.17, 264.91]
                  - [196.65, 257.36]
                  - [197.0, 251.37]
                  - [197.15, 246.92]
                  - [195.85, 242.7]
                  - [193.56, 238.73]
                  - [190.75, 235.35]
                  - [187.51, 232.58]
                  - [184.04, 230.28]
                  - [180.4, 228.35]
                  - [176.65, 226.88]
                  - [172.53, 225.67]
                  - [168.03, 224.77]
                  - [163.64, 224.5]
                  - [159.4, 224.58]
                  - [155.02, 224.86]
                  - [150.77, 225.57]
                  - [146.72, 226.75]
                  - [142.88, 227.91]
                  - [139.47, 229.76]
                  - [136.76, 232.55]
                  - [134.49, 235.8]
                  - [133.31, 239.88]
                  - [134.17, 247.01]
                  - [128.35, 254.2]
                  - [123.14, 258.38]
                  - [117.03, 254.87]
                  - [110.6, 255.24]
                  - [104.57, 262.72]
                  - [99.61, 270.33]
                  - [95.89, 277.35]
                  - [92.4, 284.21]
                  - [89.71, 291.67]
                  - [89.67, 299.66]
                  - [92.0, 307.16]
                  - [96.39, 313.99]
                  - [101.5, 321.13]
                  - [106.57, 329.52]
                  - [109.39, 336.17]
                  - [111.69, 343.75]
                  - [113.79, 351.32]
                  - [115.86, 360.32]
                  - [117.54, 367.54]
                  - [118.95, 374.39]
                  - [120.66, 383.23]
                  source: model
                - name: proximal_femur
                  side: left
                  points:
                  - [456.84, 395.63]
                  - [457.34, 387.77]
                  - [457.87, 377.37]
                  - [457.3, 365.71]
                  - [456.18, 356.27]
                  - [455.41, 343.85]
                  - [455.51, 333.36]
                  - [454.21, 322.38]
                  - [450.5, 311.82]
                  - [444.39, 301.17]
                  - [437.39, 293.06]
                  - [427.84, 282.9]
                  - [419.77, 275.84]
                  - [409.68, 270.73]
                  - [402.1, 262.54]
                  - [402.16, 253.95]
                  - [401.81, 249.35]
                  - [402.94, 244.75]
                  - [405.04, 240.61]
                  - [407.82, 236.91]
                  - [411.33, 233.66]
                  - [415.23, 230.89]
                  - [419.18, 228.57]
                  - [423.23, 226.72]
                  - [427.3, 225.29]
                  - [431.4, 224.53]
                  - [435.85, 224.57]
                  - [440.64, 225.22]
                  - [445.58, 226.35]
                  - [450.24, 228.23]
                  - [454.18, 230.79]
                  - [457.22, 234.02]
                  - [459.63, 237.79]
                  - [461.64, 241.99]
                  - [463.42, 246.2]
                  - [464.59, 250.53]
                  - [465.74, 258.62]
                  - [471.74, 266.06]
                  - [477.72, 274.14]
                  - [486.02, 280.91]
                  - [494.4, 282.11]
                  - [502.16, 278.4]
                  - [510.34, 276.67]
                  - [518.39, 281.19]
                  - [524.04, 289.6]
                  - [528.13, 297.56]
                  - [531.85, 306.58]
                  - [533.63, 315.79]
                  - [532.37, 325.6]
                  - [528.93, 332.04]
                  - [521.83, 341.81]
                  - [515.85, 351.27]
                  - [512.6, 358.79]
                  - [509.63, 366.97]
                  - [506.85, 377.12]
                  - [504.95, 386.07]
                  - [503.59, 393.74]
                  - [502.25, 401.22]
                  source: model
                flags:
                - {name: score_high, side: right}
                - {name: score_low, side: left}
                - {name: suspected, side: right}
                - {name: not_suspected, side: left}
                angles: []
                distances: []
                scores:
                - {name: perthes, side: right, value: 0.774, unit: '1', label: suspected, mark: abnormal,
                  corrected: false}
                - name: epiphyseal_index
                  side: right
                  value: 0.425
                  unit: '1'
                  interval: [0.399, 0.451]
                  corrected: false
                - name: lateral_pillar_ratio
                  side: right
                  value: 0.766
                  unit: '1'
                  interval: [0.702, 0.83]
                  corrected: false
                - name: migration_percentage
                  side: right
                  value: 12.3
                  unit: '%'
                  interval: [1.7, 23.0]
                  corrected: false
                - {name: perthes, side: left, value: 0.009, unit: '1', label: not_suspected, corrected: false}
                - name: epiphyseal_index
                  side: left
                  value: 0.577
                  unit: '1'
                  interval: [0.555, 0.6]
                  corrected: false
                - {name: lateral_pillar_ratio, side: left, unit: '1', reason: needs_one_suspected_hip,
                  corrected: false}
                - name: migration_percentage
                  side: left
                  value: 2.5
                  unit: '%'
                  interval: [0.0, 11.3]
                  corrected: false
                warnings:
                - {code: epiphysis_shape, message: 'Right hip: the epiphysis is flat on top and low for
                    its maturity and lower than the other side''s.', side: right}
                - {code: perthes_limits, message: 'A normal radiograph does not exclude early Perthes
                    disease, and other diseases of the head are flagged too.'}
                - {code: simulated_disease, message: 'The classifier was trained on simulated disease,
                    not on patients.'}
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.12600443996889538616677151891559489567
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.11212931415244285338717209410792153008
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.61868164969437920612658524467576120649
                  sha256: 3d8fe4ac7f0dd23ab1e89603f986b76aeb21d4cac2a964fedfc42e66d2b7eb19
                  rows: 482
                  columns: 620
                  frame: 0
                  spacing_mm: [0.4, 0.4]
                  pixel_aspect: 1.0
                  calibration: magnification-corrected
                  side_source: dicom
                  sides_swapped: false
                  age:
                    days: [2556, 2587]
                    source: patient_age
                  view: ap
                overlay:
                  media_type: image/jpeg
                  width: 1280
                  height: 1009
                  matrix:
                  - [1.486643, 0.0, 0.383856]
                  - [0.0, 1.486643, 40.462253]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: perthes, version: '4', sha256: 7cfce263443a879e6e12343e4fe867e23fa53235e95689d437953d0a1e09ad36,
                  evidence: simulation}
                models:
                - {name: perthes, version: '4', sha256: 7cfce263443a879e6e12343e4fe867e23fa53235e95689d437953d0a1e09ad36,
                  evidence: simulation}
                - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                  evidence: simulation}
                - {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                  evidence: simulation}
                options: {}
                predicted:
                  keypoints:
                  - {name: physis_medial, side: right, x: 196.65, y: 257.36, confidence: 0.992, source: model}
                  - {name: physis_lateral, side: right, x: 134.17, y: 247.01, confidence: 0.986, source: model}
                  - {name: acetabulum_lateral, side: right, x: 140.6, y: 216.41, confidence: 0.575, source: model}
                  - {name: triradiate, side: right, x: 209.54, y: 232.75, confidence: 0.929, source: model}
                  - {name: physis_medial, side: left, x: 402.1, y: 262.54, confidence: 0.982, source: model}
                  - {name: physis_lateral, side: left, x: 465.74, y: 258.62, confidence: 0.989, source: model}
                  - {name: acetabulum_lateral, side: left, x: 462.29, y: 219.52, confidence: 0.766, source: model}
                  - {name: triradiate, side: left, x: 393.14, y: 228.28, confidence: 0.859, source: model}
                  contours:
                  - name: proximal_femur
                    side: right
                    points:
                    - [159.35, 378.67]
                    - [157.91, 368.47]
                    - [156.86, 359.37]
                    - [156.14, 351.28]
                    - [156.09, 340.3]
                    - [156.66, 331.27]
                    - [157.49, 321.05]
                    - [158.23, 311.81]
                    - [161.17, 302.22]
                    - [166.05, 292.79]
                    - [171.37, 285.17]
                    - [176.0, 276.96]
                    - [182.11, 269.93]
                    - [190.17, 264.91]
                    - [196.65, 257.36]
                    - [197.0, 251.37]
                    - [197.15, 246.92]
                    - [195.85, 242.7]
                    - [193.56, 238.73]
                    - [190.75, 235.35]
                    - [187.51, 232.58]
                    - [184.04, 230.28]
                    - [180.4, 228.35]
                    - [176.65, 226.88]
                    - [172.53, 225.67]
                    - [168.03, 224.77]
                    - [163.64, 224.5]
                    - [159.4, 224.58]
                    - [155.02, 224.86]
                    - [150.77, 225.57]
                    - [146.72, 226.75]
                    - [142.88, 227.91]
                    - [139.47, 229.76]
                    - [136.76, 232.55]
                    - [134.49, 235.8]
                    - [133.31, 239.88]
                    - [134.17, 247.01]
                    - [128.35, 254.2]
                    - [123.14, 258.38]
                    - [117.03, 254.87]
                    - [110.6, 255.24]
                    - [104.57, 262.72]
                    - [99.61, 270.33]
                    - [95.89, 277.35]
                    - [92.4, 284.21]
                    - [89.71, 291.67]
                    - [89.67, 299.66]
                    - [92.0, 307.16]
                    - [96.39, 313.99]
                    - [101.5, 321.13]
                    - [106.57, 329.52]
                    - [109.39, 336.17]
                    - [111.69, 343.75]
                    - [113.79, 351.32]
                    - [115.86, 360.32]
                    - [117.54, 367.54]
                    - [118.95, 374.39]
                    - [120.66, 383.23]
                    source: model
                  - name: proximal_femur
                    side: left
                    points:
                    - [456.84, 395.63]
                    - [457.34, 387.77]
                    - [457.87, 377.37]
                    - [457.3, 365.71]
                    - [456.18, 356.27]
                    - [455.41, 343.85]
                    - [455.51, 333.36]
                    - [454.21, 322.38]
                    - [450.5, 311.82]
                    - [444.39, 301.17]
                    - [437.39, 293.06]
                    - [427.84, 282.9]
                    - [419.77, 275.84]
                    - [409.68, 270.73]
                    - [402.1, 262.54]
                    - [402.16, 253.95]
                    - [401.81, 249.35]
                    - [402.94, 244.75]
                    - [405.04, 240.61]
                    - [407.82, 236.91]
                    - [411.33, 233.66]
                    - [415.23, 230.89]
                    - [419.18, 228.57]
                    - [423.23, 226.72]
                    - [427.3, 225.29]
                    - [431.4, 224.53]
                    - [435.85, 224.57]
                    - [440.64, 225.22]
                    - [445.58, 226.35]
                    - [450.24, 228.23]
                    - [454.18, 230.79]
                    - [457.22, 234.02]
                    - [459.63, 237.79]
                    - [461.64, 241.99]
                    - [463.42, 246.2]
                    - [464.59, 250.53]
                    - [465.74, 258.62]
                    - [471.74, 266.06]
                    - [477.72, 274.14]
                    - [486.02, 280.91]
                    - [494.4, 282.11]
                    - [502.16, 278.4]
                    - [510.34, 276.67]
                    - [518.39, 281.19]
                    - [524.04, 289.6]
                    - [528.13, 297.56]
                    - [531.85, 306.58]
                    - [533.63, 315.79]
                    - [532.37, 325.6]
                    - [528.93, 332.04]
                    - [521.83, 341.81]
                    - [515.85, 351.27]
                    - [512.6, 358.79]
                    - [509.63, 366.97]
                    - [506.85, 377.12]
                    - [504.95, 386.07]
                    - [503.59, 393.74]
                    - [502.25, 401.22]
                    source: model
                  withheld: []
                  withheld_contours: []
                  flags:
                  - {name: score_high, side: right}
                  - {name: score_low, side: left}
                  - {name: suspected, side: right}
                  - {name: not_suspected, side: left}
                  warnings:
                  - {code: simulated_disease, message: 'The classifier was trained on simulated disease,
                      not on patients.'}
                  errors:
                  - {name: physis_medial, side: right, error: 1.1474107642187619}
                  - {name: physis_lateral, side: right, error: 1.4152229373389105}
                  - {name: acetabulum_lateral, side: right, error: 2.1905262253062574}
                  - {name: triradiate, side: right, error: 1.7361912046374783}
                  - {name: proximal_femur_0, side: right, error: 1.2916010698154992}
                  - {name: proximal_femur_1, side: right, error: 1.1138938125351387}
                  - {name: proximal_femur_2, side: right, error: 1.3268321977986943}
                  - {name: proximal_femur_3, side: right, error: 1.505173428752471}
                  - {name: proximal_femur_4, side: right, error: 1.908925744763934}
                  - {name: proximal_femur_5, side: right, error: 1.9693943451147788}
                  - {name: proximal_femur_6, side: right, error: 2.2665753755676974}
                  - {name: proximal_femur_7, side: right, error: 2.170112979808323}
                  - {name: proximal_femur_8, side: right, error: 2.1426121638122027}
                  - {name: proximal_femur_9, side: right, error: 1.9214939262833184}
                  - {name: proximal_femur_10, side: right, error: 1.865187281172041}
                  - {name: proximal_femur_11, side: right, error: 1.8209620483661837}
                  - {name: proximal_femur_12, side: right, error: 1.636102576551366}
                  - {name: proximal_femur_13, side: right, error: 1.537067188073678}
                  - {name: proximal_femur_14, side: right, error: 1.1474107642187619}
                  - {name: proximal_femur_15, side: right, error: 1.3891607593787967}
                  - {name: proximal_femur_16, side: right, error: 1.2624871314318824}
                  - {name: proximal_femur_17, side: right, error: 1.3993816213312016}
                  - {name: proximal_femur_18, side: right, error: 1.493750856918723}
                  - {name: proximal_femur_19, side: right, error: 1.5153372982362043}
                  - {name: proximal_femur_20, side: right, error: 1.516597589680444}
                  - {name: proximal_femur_21, side: right, error: 1.6139565217386576}
                  - {name: proximal_femur_22, side: right, error: 1.848918910847317}
                  - {name: proximal_femur_23, side: right, error: 1.9924773316482742}
                  - {name: proximal_femur_24, side: right, error: 1.943002674411943}
                  - {name: proximal_femur_25, side: right, error: 1.9313036038197424}
                  - {name: proximal_femur_26, side: right, error: 1.9066927247838379}
                  - {name: proximal_femur_27, side: right, error: 1.8260904616804652}
                  - {name: proximal_femur_28, side: right, error: 1.5885080765428938}
                  - {name: proximal_femur_29, side: right, error: 1.352063783240169}
                  - {name: proximal_femur_30, side: right, error: 1.2436293070764464}
                  - {name: proximal_femur_31, side: right, error: 1.1445282255757263}
                  - {name: proximal_femur_32, side: right, error: 1.215666460768091}
                  - {name: proximal_femur_33, side: right, error: 1.2774318248772545}
                  - {name: proximal_femur_34, side: right, error: 1.3775346144988703}
                  - {name: proximal_femur_35, side: right, error: 1.5569219829279177}
                  - {name: proximal_femur_36, side: right, error: 1.4152229373389105}
                  - {name: proximal_femur_37, side: right, error: 1.5746338489169744}
                  - {name: proximal_femur_38, side: right, error: 1.9844638395966996}
                  - {name: proximal_femur_39, side: right, error: 2.9082131288848814}
                  - {name: proximal_femur_40, side: right, error: 3.2106343533621384}
                  - {name: proximal_femur_41, side: right, error: 2.9955838171173355}
                  - {name: proximal_femur_42, side: right, error: 2.6546536293540157}
                  - {name: proximal_femur_43, side: right, error: 2.5635300905690315}
                  - {name: proximal_femur_44, side: right, error: 2.2837493932229336}
                  - {name: proximal_femur_45, side: right, error: 2.3501443051300157}
                  - {name: proximal_femur_46, side: right, error: 2.1134289666802033}
                  - {name: proximal_femur_47, side: right, error: 2.0094010624464147}
                  - {name: proximal_femur_48, side: right, error: 1.8681415050239139}
                  - {name: proximal_femur_49, side: right, error: 1.6790741681221562}
                  - {name: proximal_femur_50, side: right, error: 1.352904883369888}
                  - {name: proximal_femur_51, side: right, error: 1.0911544830767212}
                  - {name: proximal_femur_52, side: right, error: 0.9597306739469786}
                  - {name: proximal_femur_53, side: right, error: 0.9851484658052598}
                  - {name: proximal_femur_54, side: right, error: 1.406549026177089}
                  - {name: proximal_femur_55, side: right, error: 1.1525272024575628}
                  - {name: proximal_femur_56, side: right, error: 1.2875638229724728}
                  - {name: proximal_femur_57, side: right, error: 1.2767233966888796}
                  - {name: physis_medial, side: left, error: 1.0059934818405054}
                  - {name: physis_lateral, side: left, error: 1.1337948962698334}
                  - {name: acetabulum_lateral, side: left, error: 1.7772508776311042}
                  - {name: triradiate, side: left, error: 2.0700729133478717}
                  - {name: proximal_femur_0, side: left, error: 1.2309864241213546}
                  - {name: proximal_femur_1, side: left, error: 1.1575284814497167}
                  - {name: proximal_femur_2, side: left, error: 1.4487245298163458}
                  - {name: proximal_femur_3, side: left, error: 1.6422888490569107}
                  - {name: proximal_femur_4, side: left, error: 1.8532348793341953}
                  - {name: proximal_femur_5, side: left, error: 2.1545230592063547}
                  - {name: proximal_femur_6, side: left, error: 2.244926221587974}
                  - {name: proximal_femur_7, side: left, error: 2.298403256871154}
                  - {name: proximal_femur_8, side: left, error: 2.438832687705599}
                  - {name: proximal_femur_9, side: left, error: 2.0598913114384914}
                  - {name: proximal_femur_10, side: left, error: 2.2350557011023966}
                  - {name: proximal_femur_11, side: left, error: 2.303885089970663}
                  - {name: proximal_femur_12, side: left, error: 1.9561262339521477}
                  - {name: proximal_femur_13, side: left, error: 1.5874517878492043}
                  - {name: proximal_femur_14, side: left, error: 1.0059934818405054}
                  - {name: proximal_femur_15, side: left, error: 1.4914211689937815}
                  - {name: proximal_femur_16, side: left, error: 1.3550296262325219}
                  - {name: proximal_femur_17, side: left, error: 1.3262883652106439}
                  - {name: proximal_femur_18, side: left, error: 1.4141955006919034}
                  - {name: proximal_femur_19, side: left, error: 1.47811842810097}
                  - {name: proximal_femur_20, side: left, error: 1.5165498941937017}
                  - {name: proximal_femur_21, side: left, error: 1.593124445794274}
                  - {name: proximal_femur_22, side: left, error: 1.6902165981814932}
                  - {name: proximal_femur_23, side: left, error: 1.7280793205045342}
                  - {name: proximal_femur_24, side: left, error: 1.6126354724331549}
                  - {name: proximal_femur_25, side: left, error: 1.5065633800442981}
                  - {name: proximal_femur_26, side: left, error: 1.5310189351983468}
                  - {name: proximal_femur_27, side: left, error: 1.4777807089383117}
                  - {name: proximal_femur_28, side: left, error: 1.4656973938076447}
                  - {name: proximal_femur_29, side: left, error: 1.4588497186489207}
                  - {name: proximal_femur_30, side: left, error: 1.4413000138700909}
                  - {name: proximal_femur_31, side: left, error: 1.3169701991385807}
                  - {name: proximal_femur_32, side: left, error: 1.2004367742321165}
                  - {name: proximal_femur_33, side: left, error: 0.9789654809594168}
                  - {name: proximal_femur_34, side: left, error: 0.9295518111390493}
                  - {name: proximal_femur_35, side: left, error: 1.0977923173698514}
                  - {name: proximal_femur_36, side: left, error: 1.1337948962698334}
                  - {name: proximal_femur_37, side: left, error: 1.4670331232427571}
                  - {name: proximal_femur_38, side: left, error: 1.9079651973951002}
                  - {name: proximal_femur_39, side: left, error: 2.4878178501535047}
                  - {name: proximal_femur_40, side: left, error: 3.157579699338271}
                  - {name: proximal_femur_41, side: left, error: 3.1641213311852994}
                  - {name: proximal_femur_42, side: left, error: 2.888985319501842}
                  - {name: proximal_femur_43, side: left, error: 2.7565655456022}
                  - {name: proximal_femur_44, side: left, error: 2.584598775504446}
                  - {name: proximal_femur_45, side: left, error: 2.6567220572009376}
                  - {name: proximal_femur_46, side: left, error: 2.2531470606782023}
                  - {name: proximal_femur_47, side: left, error: 1.924477093383416}
                  - {name: proximal_femur_48, side: left, error: 1.7583787455884021}
                  - {name: proximal_femur_49, side: left, error: 1.5456814266937613}
                  - {name: proximal_femur_50, side: left, error: 1.411800796188345}
                  - {name: proximal_femur_51, side: left, error: 1.0665205053106988}
                  - {name: proximal_femur_52, side: left, error: 0.884161749256009}
                  - {name: proximal_femur_53, side: left, error: 1.0058488253714444}
                  - {name: proximal_femur_54, side: left, error: 1.3355952240864042}
                  - {name: proximal_femur_55, side: left, error: 1.1314611276840765}
                  - {name: proximal_femur_56, side: left, error: 1.3012246040904074}
                  - {name: proximal_femur_57, side: left, error: 1.2324701378660592}
                  estimates:
                  - {name: perthes, side: right, value: 0.774, half_width: 0.0}
                  - {name: perthes, side: left, value: 0.009, half_width: 0.0}
                  calibration:
                    epiphyseal_index: {scale: 0.726, floor: 0.0, evidence: simulation}
                    lateral_pillar_ratio: {scale: 0.816, floor: 0.0, evidence: simulation}
                    migration_percentage: {scale: 2.602, floor: 0.0, evidence: clinical-readers}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 19.6, inference: 220.1, measure: 29.6, overlay: 22.8}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
        description: The file under any content type, or in `multipart/related; type="application/dicom"`.
  /v1/perthes/report:
    post:
      summary: The result of perthes with a reader's keypoints in place of the model's
      operationId: perthes-report
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: perthes
                keypoints:
                - {name: physis_medial, side: right, x: 196.65, y: 257.36, confidence: 0.992, source: model}
                - {name: physis_lateral, side: right, x: 134.17, y: 247.01, confidence: 0.986, source: model}
                - {name: acetabulum_lateral, side: right, x: 140.6, y: 216.41, confidence: 0.575, source: model}
                - {name: triradiate, side: right, x: 209.54, y: 232.75, confidence: 0.929, source: model}
                - {name: physis_medial, side: left, x: 402.1, y: 262.54, confidence: 0.982, source: model}
                - {name: physis_lateral, side: left, x: 465.74, y: 258.62, confidence: 0.989, source: model}
                - {name: acetabulum_lateral, side: left, x: 462.29, y: 219.52, confidence: 0.766, source: model}
                - {name: triradiate, side: left, x: 393.14, y: 228.28, confidence: 0.859, source: model}
                contours:
                - name: proximal_femur
                  side: right
                  points:
                  - [159.35, 378.67]
                  - [157.91, 368.47]
                  - [156.86, 359.37]
                  - [156.14, 351.28]
                  - [156.09, 340.3]
                  - [156.66, 331.27]
                  - [157.49, 321.05]
                  - [158.23, 311.81]
                  - [161.17, 302.22]
                  - [166.05, 292.79]
                  - [171.37, 285.17]
                  - [176.0, 276.96]
                  - [182.11, 269.93]
                  - [190.17, 264.91]
                  - [196.65, 257.36]
                  - [197.0, 251.37]
                  - [197.15, 246.92]
                  - [195.85, 242.7]
                  - [193.56, 238.73]
                  - [190.75, 235.35]
                  - [187.51, 232.58]
                  - [184.04, 230.28]
                  - [180.4, 228.35]
                  - [176.65, 226.88]
                  - [172.53, 225.67]
                  - [168.03, 224.77]
                  - [163.64, 224.5]
                  - [159.4, 224.58]
                  - [155.02, 224.86]
                  - [150.77, 225.57]
                  - [146.72, 226.75]
                  - [142.88, 227.91]
                  - [139.47, 229.76]
                  - [136.76, 232.55]
                  - [134.49, 235.8]
                  - [133.31, 239.88]
                  - [134.17, 247.01]
                  - [128.35, 254.2]
                  - [123.14, 258.38]
                  - [117.03, 254.87]
                  - [110.6, 255.24]
                  - [104.57, 262.72]
                  - [99.61, 270.33]
                  - [95.89, 277.35]
                  - [92.4, 284.21]
                  - [89.71, 291.67]
                  - [89.67, 299.66]
                  - [92.0, 307.16]
                  - [96.39, 313.99]
                  - [101.5, 321.13]
                  - [106.57, 329.52]
                  - [109.39, 336.17]
                  - [111.69, 343.75]
                  - [113.79, 351.32]
                  - [115.86, 360.32]
                  - [117.54, 367.54]
                  - [118.95, 374.39]
                  - [120.66, 383.23]
                  source: model
                - name: proximal_femur
                  side: left
                  points:
                  - [456.84, 395.63]
                  - [457.34, 387.77]
                  - [457.87, 377.37]
                  - [457.3, 365.71]
                  - [456.18, 356.27]
                  - [455.41, 343.85]
                  - [455.51, 333.36]
                  - [454.21, 322.38]
                  - [450.5, 311.82]
                  - [444.39, 301.17]
                  - [437.39, 293.06]
                  - [427.84, 282.9]
                  - [419.77, 275.84]
                  - [409.68, 270.73]
                  - [402.1, 262.54]
                  - [402.16, 253.95]
                  - [401.81, 249.35]
                  - [402.94, 244.75]
                  - [405.04, 240.61]
                  - [407.82, 236.91]
                  - [411.33, 233.66]
                  - [415.23, 230.89]
                  - [419.18, 228.57]
                  - [423.23, 226.72]
                  - [427.3, 225.29]
                  - [431.4, 224.53]
                  - [435.85, 224.57]
                  - [440.64, 225.22]
                  - [445.58, 226.35]
                  - [450.24, 228.23]
                  - [454.18, 230.79]
                  - [457.22, 234.02]
                  - [459.63, 237.79]
                  - [461.64, 241.99]
                  - [463.42, 246.2]
                  - [464.59, 250.53]
                  - [465.74, 258.62]
                  - [471.74, 266.06]
                  - [477.72, 274.14]
                  - [486.02, 280.91]
                  - [494.4, 282.11]
                  - [502.16, 278.4]
                  - [510.34, 276.67]
                  - [518.39, 281.19]
                  - [524.04, 289.6]
                  - [528.13, 297.56]
                  - [531.85, 306.58]
                  - [533.63, 315.79]
                  - [532.37, 325.6]
                  - [528.93, 332.04]
                  - [521.83, 341.81]
                  - [515.85, 351.27]
                  - [512.6, 358.79]
                  - [509.63, 366.97]
                  - [506.85, 377.12]
                  - [504.95, 386.07]
                  - [503.59, 393.74]
                  - [502.25, 401.22]
                  source: model
                flags:
                - {name: score_high, side: right}
                - {name: score_low, side: left}
                - {name: suspected, side: right}
                - {name: not_suspected, side: left}
                angles: []
                distances: []
                scores:
                - {name: perthes, side: right, value: 0.774, unit: '1', label: suspected, mark: abnormal,
                  corrected: false}
                - name: epiphyseal_index
                  side: right
                  value: 0.425
                  unit: '1'
                  interval: [0.399, 0.451]
                  corrected: false
                - name: lateral_pillar_ratio
                  side: right
                  value: 0.766
                  unit: '1'
                  interval: [0.702, 0.83]
                  corrected: false
                - name: migration_percentage
                  side: right
                  value: 12.3
                  unit: '%'
                  interval: [1.7, 23.0]
                  corrected: false
                - {name: perthes, side: left, value: 0.009, unit: '1', label: not_suspected, corrected: false}
                - name: epiphyseal_index
                  side: left
                  value: 0.577
                  unit: '1'
                  interval: [0.555, 0.6]
                  corrected: false
                - {name: lateral_pillar_ratio, side: left, unit: '1', reason: needs_one_suspected_hip,
                  corrected: false}
                - name: migration_percentage
                  side: left
                  value: 2.5
                  unit: '%'
                  interval: [0.0, 11.3]
                  corrected: false
                warnings:
                - {code: epiphysis_shape, message: 'Right hip: the epiphysis is flat on top and low for
                    its maturity and lower than the other side''s.', side: right}
                - {code: perthes_limits, message: 'A normal radiograph does not exclude early Perthes
                    disease, and other diseases of the head are flagged too.'}
                - {code: simulated_disease, message: 'The classifier was trained on simulated disease,
                    not on patients.'}
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.12600443996889538616677151891559489567
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.11212931415244285338717209410792153008
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.61868164969437920612658524467576120649
                  sha256: 3d8fe4ac7f0dd23ab1e89603f986b76aeb21d4cac2a964fedfc42e66d2b7eb19
                  rows: 482
                  columns: 620
                  frame: 0
                  spacing_mm: [0.4, 0.4]
                  pixel_aspect: 1.0
                  calibration: magnification-corrected
                  side_source: dicom
                  sides_swapped: false
                  age:
                    days: [2556, 2587]
                    source: patient_age
                  view: ap
                overlay:
                  media_type: image/jpeg
                  width: 1280
                  height: 1009
                  matrix:
                  - [1.486643, 0.0, 0.383856]
                  - [0.0, 1.486643, 40.462253]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: perthes, version: '4', sha256: 7cfce263443a879e6e12343e4fe867e23fa53235e95689d437953d0a1e09ad36,
                  evidence: simulation}
                models:
                - {name: perthes, version: '4', sha256: 7cfce263443a879e6e12343e4fe867e23fa53235e95689d437953d0a1e09ad36,
                  evidence: simulation}
                - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                  evidence: simulation}
                - {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                  evidence: simulation}
                options: {}
                predicted:
                  keypoints:
                  - {name: physis_medial, side: right, x: 196.65, y: 257.36, confidence: 0.992, source: model}
                  - {name: physis_lateral, side: right, x: 134.17, y: 247.01, confidence: 0.986, source: model}
                  - {name: acetabulum_lateral, side: right, x: 140.6, y: 216.41, confidence: 0.575, source: model}
                  - {name: triradiate, side: right, x: 209.54, y: 232.75, confidence: 0.929, source: model}
                  - {name: physis_medial, side: left, x: 402.1, y: 262.54, confidence: 0.982, source: model}
                  - {name: physis_lateral, side: left, x: 465.74, y: 258.62, confidence: 0.989, source: model}
                  - {name: acetabulum_lateral, side: left, x: 462.29, y: 219.52, confidence: 0.766, source: model}
                  - {name: triradiate, side: left, x: 393.14, y: 228.28, confidence: 0.859, source: model}
                  contours:
                  - name: proximal_femur
                    side: right
                    points:
                    - [159.35, 378.67]
                    - [157.91, 368.47]
                    - [156.86, 359.37]
                    - [156.14, 351.28]
                    - [156.09, 340.3]
                    - [156.66, 331.27]
                    - [157.49, 321.05]
                    - [158.23, 311.81]
                    - [161.17, 302.22]
                    - [166.05, 292.79]
                    - [171.37, 285.17]
                    - [176.0, 276.96]
                    - [182.11, 269.93]
                    - [190.17, 264.91]
                    - [196.65, 257.36]
                    - [197.0, 251.37]
                    - [197.15, 246.92]
                    - [195.85, 242.7]
                    - [193.56, 238.73]
                    - [190.75, 235.35]
                    - [187.51, 232.58]
                    - [184.04, 230.28]
                    - [180.4, 228.35]
                    - [176.65, 226.88]
                    - [172.53, 225.67]
                    - [168.03, 224.77]
                    - [163.64, 224.5]
                    - [159.4, 224.58]
                    - [155.02, 224.86]
                    - [150.77, 225.57]
                    - [146.72, 226.75]
                    - [142.88, 227.91]
                    - [139.47, 229.76]
                    - [136.76, 232.55]
                    - [134.49, 235.8]
                    - [133.31, 239.88]
                    - [134.17, 247.01]
                    - [128.35, 254.2]
                    - [123.14, 258.38]
                    - [117.03, 254.87]
                    - [110.6, 255.24]
                    - [104.57, 262.72]
                    - [99.61, 270.33]
                    - [95.89, 277.35]
                    - [92.4, 284.21]
                    - [89.71, 291.67]
                    - [89.67, 299.66]
                    - [92.0, 307.16]
                    - [96.39, 313.99]
                    - [101.5, 321.13]
                    - [106.57, 329.52]
                    - [109.39, 336.17]
                    - [111.69, 343.75]
                    - [113.79, 351.32]
                    - [115.86, 360.32]
                    - [117.54, 367.54]
                    - [118.95, 374.39]
                    - [120.66, 383.23]
                    source: model
                  - name: proximal_femur
                    side: left
                    points:
                    - [456.84, 395.63]
                    - [457.34, 387.77]
                    - [457.87, 377.37]
                    - [457.3, 365.71]
                    - [456.18, 356.27]
                    - [455.41, 343.85]
                    - [455.51, 333.36]
                    - [454.21, 322.38]
                    - [450.5, 311.82]
                    - [444.39, 301.17]
                    - [437.39, 293.06]
                    - [427.84, 282.9]
                    - [419.77, 275.84]
                    - [409.68, 270.73]
                    - [402.1, 262.54]
                    - [402.16, 253.95]
                    - [401.81, 249.35]
                    - [402.94, 244.75]
                    - [405.04, 240.61]
                    - [407.82, 236.91]
                    - [411.33, 233.66]
                    - [415.23, 230.89]
                    - [419.18, 228.57]
                    - [423.23, 226.72]
                    - [427.3, 225.29]
                    - [431.4, 224.53]
                    - [435.85, 224.57]
                    - [440.64, 225.22]
                    - [445.58, 226.35]
                    - [450.24, 228.23]
                    - [454.18, 230.79]
                    - [457.22, 234.02]
                    - [459.63, 237.79]
                    - [461.64, 241.99]
                    - [463.42, 246.2]
                    - [464.59, 250.53]
                    - [465.74, 258.62]
                    - [471.74, 266.06]
                    - [477.72, 274.14]
                    - [486.02, 280.91]
                    - [494.4, 282.11]
                    - [502.16, 278.4]
                    - [510.34, 276.67]
                    - [518.39, 281.19]
                    - [524.04, 289.6]
                    - [528.13, 297.56]
                    - [531.85, 306.58]
                    - [533.63, 315.79]
                    - [532.37, 325.6]
                    - [528.93, 332.04]
                    - [521.83, 341.81]
                    - [515.85, 351.27]
                    - [512.6, 358.79]
                    - [509.63, 366.97]
                    - [506.85, 377.12]
                    - [504.95, 386.07]
                    - [503.59, 393.74]
                    - [502.25, 401.22]
                    source: model
                  withheld: []
                  withheld_contours: []
                  flags:
                  - {name: score_high, side: right}
                  - {name: score_low, side: left}
                  - {name: suspected, side: right}
                  - {name: not_suspected, side: left}
                  warnings:
                  - {code: simulated_disease, message: 'The classifier was trained on simulated disease,
                      not on patients.'}
                  errors:
                  - {name: physis_medial, side: right, error: 1.1474107642187619}
                  - {name: physis_lateral, side: right, error: 1.4152229373389105}
                  - {name: acetabulum_lateral, side: right, error: 2.1905262253062574}
                  - {name: triradiate, side: right, error: 1.7361912046374783}
                  - {name: proximal_femur_0, side: right, error: 1.2916010698154992}
                  - {name: proximal_femur_1, side: right, error: 1.1138938125351387}
                  - {name: proximal_femur_2, side: right, error: 1.3268321977986943}
                  - {name: proximal_femur_3, side: right, error: 1.505173428752471}
                  - {name: proximal_femur_4, side: right, error: 1.908925744763934}
                  - {name: proximal_femur_5, side: right, error: 1.9693943451147788}
                  - {name: proximal_femur_6, side: right, error: 2.2665753755676974}
                  - {name: proximal_femur_7, side: right, error: 2.170112979808323}
                  - {name: proximal_femur_8, side: right, error: 2.1426121638122027}
                  - {name: proximal_femur_9, side: right, error: 1.9214939262833184}
                  - {name: proximal_femur_10, side: right, error: 1.865187281172041}
                  - {name: proximal_femur_11, side: right, error: 1.8209620483661837}
                  - {name: proximal_femur_12, side: right, error: 1.636102576551366}
                  - {name: proximal_femur_13, side: right, error: 1.537067188073678}
                  - {name: proximal_femur_14, side: right, error: 1.1474107642187619}
                  - {name: proximal_femur_15, side: right, error: 1.3891607593787967}
                  - {name: proximal_femur_16, side: right, error: 1.2624871314318824}
                  - {name: proximal_femur_17, side: right, error: 1.3993816213312016}
                  - {name: proximal_femur_18, side: right, error: 1.493750856918723}
                  - {name: proximal_femur_19, side: right, error: 1.5153372982362043}
                  - {name: proximal_femur_20, side: right, error: 1.516597589680444}
                  - {name: proximal_femur_21, side: right, error: 1.6139565217386576}
                  - {name: proximal_femur_22, side: right, error: 1.848918910847317}
                  - {name: proximal_femur_23, side: right, error: 1.9924773316482742}
                  - {name: proximal_femur_24, side: right, error: 1.943002674411943}
                  - {name: proximal_femur_25, side: right, error: 1.9313036038197424}
                  - {name: proximal_femur_26, side: right, error: 1.9066927247838379}
                  - {name: proximal_femur_27, side: right, error: 1.8260904616804652}
                  - {name: proximal_femur_28, side: right, error: 1.5885080765428938}
                  - {name: proximal_femur_29, side: right, error: 1.352063783240169}
                  - {name: proximal_femur_30, side: right, error: 1.2436293070764464}
                  - {name: proximal_femur_31, side: right, error: 1.1445282255757263}
                  - {name: proximal_femur_32, side: right, error: 1.215666460768091}
                  - {name: proximal_femur_33, side: right, error: 1.2774318248772545}
                  - {name: proximal_femur_34, side: right, error: 1.3775346144988703}
                  - {name: proximal_femur_35, side: right, error: 1.5569219829279177}
                  - {name: proximal_femur_36, side: right, error: 1.4152229373389105}
                  - {name: proximal_femur_37, side: right, error: 1.5746338489169744}
                  - {name: proximal_femur_38, side: right, error: 1.9844638395966996}
                  - {name: proximal_femur_39, side: right, error: 2.9082131288848814}
                  - {name: proximal_femur_40, side: right, error: 3.2106343533621384}
                  - {name: proximal_femur_41, side: right, error: 2.9955838171173355}
                  - {name: proximal_femur_42, side: right, error: 2.6546536293540157}
                  - {name: proximal_femur_43, side: right, error: 2.5635300905690315}
                  - {name: proximal_femur_44, side: right, error: 2.2837493932229336}
                  - {name: proximal_femur_45, side: right, error: 2.3501443051300157}
                  - {name: proximal_femur_46, side: right, error: 2.1134289666802033}
                  - {name: proximal_femur_47, side: right, error: 2.0094010624464147}
                  - {name: proximal_femur_48, side: right, error: 1.8681415050239139}
                  - {name: proximal_femur_49, side: right, error: 1.6790741681221562}
                  - {name: proximal_femur_50, side: right, error: 1.352904883369888}
                  - {name: proximal_femur_51, side: right, error: 1.0911544830767212}
                  - {name: proximal_femur_52, side: right, error: 0.9597306739469786}
                  - {name: proximal_femur_53, side: right, error: 0.9851484658052598}
                  - {name: proximal_femur_54, side: right, error: 1.406549026177089}
                  - {name: proximal_femur_55, side: right, error: 1.1525272024575628}
                  - {name: proximal_femur_56, side: right, error: 1.2875638229724728}
                  - {name: proximal_femur_57, side: right, error: 1.2767233966888796}
                  - {name: physis_medial, side: left, error: 1.0059934818405054}
                  - {name: physis_lateral, side: left, error: 1.1337948962698334}
                  - {name: acetabulum_lateral, side: left, error: 1.7772508776311042}
                  - {name: triradiate, side: left, error: 2.0700729133478717}
                  - {name: proximal_femur_0, side: left, error: 1.2309864241213546}
                  - {name: proximal_femur_1, side: left, error: 1.1575284814497167}
                  - {name: proximal_femur_2, side: left, error: 1.4487245298163458}
                  - {name: proximal_femur_3, side: left, error: 1.6422888490569107}
                  - {name: proximal_femur_4, side: left, error: 1.8532348793341953}
                  - {name: proximal_femur_5, side: left, error: 2.1545230592063547}
                  - {name: proximal_femur_6, side: left, error: 2.244926221587974}
                  - {name: proximal_femur_7, side: left, error: 2.298403256871154}
                  - {name: proximal_femur_8, side: left, error: 2.438832687705599}
                  - {name: proximal_femur_9, side: left, error: 2.0598913114384914}
                  - {name: proximal_femur_10, side: left, error: 2.2350557011023966}
                  - {name: proximal_femur_11, side: left, error: 2.303885089970663}
                  - {name: proximal_femur_12, side: left, error: 1.9561262339521477}
                  - {name: proximal_femur_13, side: left, error: 1.5874517878492043}
                  - {name: proximal_femur_14, side: left, error: 1.0059934818405054}
                  - {name: proximal_femur_15, side: left, error: 1.4914211689937815}
                  - {name: proximal_femur_16, side: left, error: 1.3550296262325219}
                  - {name: proximal_femur_17, side: left, error: 1.3262883652106439}
                  - {name: proximal_femur_18, side: left, error: 1.4141955006919034}
                  - {name: proximal_femur_19, side: left, error: 1.47811842810097}
                  - {name: proximal_femur_20, side: left, error: 1.5165498941937017}
                  - {name: proximal_femur_21, side: left, error: 1.593124445794274}
                  - {name: proximal_femur_22, side: left, error: 1.6902165981814932}
                  - {name: proximal_femur_23, side: left, error: 1.7280793205045342}
                  - {name: proximal_femur_24, side: left, error: 1.6126354724331549}
                  - {name: proximal_femur_25, side: left, error: 1.5065633800442981}
                  - {name: proximal_femur_26, side: left, error: 1.5310189351983468}
                  - {name: proximal_femur_27, side: left, error: 1.4777807089383117}
                  - {name: proximal_femur_28, side: left, error: 1.4656973938076447}
                  - {name: proximal_femur_29, side: left, error: 1.4588497186489207}
                  - {name: proximal_femur_30, side: left, error: 1.4413000138700909}
                  - {name: proximal_femur_31, side: left, error: 1.3169701991385807}
                  - {name: proximal_femur_32, side: left, error: 1.2004367742321165}
                  - {name: proximal_femur_33, side: left, error: 0.9789654809594168}
                  - {name: proximal_femur_34, side: left, error: 0.9295518111390493}
                  - {name: proximal_femur_35, side: left, error: 1.0977923173698514}
                  - {name: proximal_femur_36, side: left, error: 1.1337948962698334}
                  - {name: proximal_femur_37, side: left, error: 1.4670331232427571}
                  - {name: proximal_femur_38, side: left, error: 1.9079651973951002}
                  - {name: proximal_femur_39, side: left, error: 2.4878178501535047}
                  - {name: proximal_femur_40, side: left, error: 3.157579699338271}
                  - {name: proximal_femur_41, side: left, error: 3.1641213311852994}
                  - {name: proximal_femur_42, side: left, error: 2.888985319501842}
                  - {name: proximal_femur_43, side: left, error: 2.7565655456022}
                  - {name: proximal_femur_44, side: left, error: 2.584598775504446}
                  - {name: proximal_femur_45, side: left, error: 2.6567220572009376}
                  - {name: proximal_femur_46, side: left, error: 2.2531470606782023}
                  - {name: proximal_femur_47, side: left, error: 1.924477093383416}
                  - {name: proximal_femur_48, side: left, error: 1.7583787455884021}
                  - {name: proximal_femur_49, side: left, error: 1.5456814266937613}
                  - {name: proximal_femur_50, side: left, error: 1.411800796188345}
                  - {name: proximal_femur_51, side: left, error: 1.0665205053106988}
                  - {name: proximal_femur_52, side: left, error: 0.884161749256009}
                  - {name: proximal_femur_53, side: left, error: 1.0058488253714444}
                  - {name: proximal_femur_54, side: left, error: 1.3355952240864042}
                  - {name: proximal_femur_55, side: left, error: 1.1314611276840765}
                  - {name: proximal_femur_56, side: left, error: 1.3012246040904074}
                  - {name: proximal_femur_57, side: left, error: 1.2324701378660592}
                  estimates:
                  - {name: perthes, side: right, value: 0.774, half_width: 0.0}
                  - {name: perthes, side: left, value: 0.009, half_width: 0.0}
                  calibration:
                    epiphyseal_index: {scale: 0.726, floor: 0.0, evidence: simulation}
                    lateral_pillar_ratio: {scale: 0.816, floor: 0.0, evidence: simulation}
                    migration_percentage: {scale: 2.602, floor: 0.0, evidence: clinical-readers}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 19.6, inference: 220.1, measure: 29.6, overlay: 22.8}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/pelvis-tilt:
    post:
      summary: Tilt, rotation, obliquity and the obturator ratio of an AP pelvis of any age
      operationId: pelvis-tilt
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: pelvis-tilt
                keypoints:
                - {name: teardrop, side: right, x: 197.39, y: 256.01, confidence: 0.98, source: model}
                - {name: acetabulum_lateral, side: right, x: 145.28, y: 204.19, confidence: 0.977, source: model}
                - {name: ischial_tuberosity, side: right, x: 213.08, y: 309.89, confidence: 0.986, source: model}
                - {name: iliac_crest, side: right, x: 165.66, y: 50.12, confidence: 0.948, source: model}
                - {name: iliac_wing, side: right, x: 83.12, y: 105.0, confidence: 0.966, source: model}
                - {name: pubis, side: right, x: 238.54, y: 261.46, confidence: 0.971, source: model}
                - {name: obturator_medial, side: right, x: 230.05, y: 282.82, confidence: 0.919, source: model}
                - {name: obturator_lateral, side: right, x: 205.53, y: 269.08, confidence: 0.964, source: model}
                - {name: teardrop, side: left, x: 323.86, y: 250.41, confidence: 0.98, source: model}
                - {name: acetabulum_lateral, side: left, x: 373.63, y: 192.23, confidence: 0.957, source: model}
                - {name: ischial_tuberosity, side: left, x: 330.26, y: 306.1, confidence: 0.952, source: model}
                - {name: iliac_crest, side: left, x: 360.44, y: 39.28, confidence: 0.973, source: model}
                - {name: iliac_wing, side: left, x: 424.33, y: 85.48, confidence: 0.978, source: model}
                - {name: pubis, side: left, x: 266.86, y: 262.55, confidence: 0.979, source: model}
                - {name: obturator_medial, side: left, x: 292.14, y: 275.37, confidence: 0.945, source: model}
                - {name: obturator_lateral, side: left, x: 326.85, y: 267.88, confidence: 0.953, source: model}
                contours: []
                flags: []
                angles:
                - name: tilt
                  value: 10.7
                  unit: deg
                  interval: [4.6, 16.7]
                  label: out_of_range
                  mark: abnormal
                  corrected: false
                - name: rotation
                  value: -10.0
                  unit: deg
                  interval: [-12.9, -7.1]
                  label: out_of_range
                  mark: abnormal
                  corrected: false
                - name: pelvic_obliquity
                  value: 2.5
                  unit: deg
                  interval: [1.1, 4.0]
                  corrected: false
                distances: []
                scores:
                - name: obturator_ratio
                  value: 0.682
                  unit: '1'
                  interval: [0.572, 0.793]
                  corrected: false
                - {name: positioning, value: 0.0, unit: '1', label: out_of_range, mark: abnormal, corrected: false}
                warnings: []
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.60355010542044738097112201453655455620
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.46326203743604393061223583490022973016
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.73859359099114649697790220650120447705
                  sha256: 69fc66b18b39337e733fc61f354a1657c409629a3ed82626dedbf47c528b84c9
                  rows: 443
                  columns: 484
                  frame: 0
                  spacing_mm: [0.2777, 0.2777]
                  pixel_aspect: 1.0
                  calibration: magnification-corrected
                  side_source: dicom
                  sides_swapped: false
                  age:
                    days: [365, 395]
                    source: patient_age
                  view: ap
                overlay:
                  media_type: image/jpeg
                  width: 1253
                  height: 1280
                  matrix:
                  - [2.588866, 0.0, 0.788896]
                  - [0.0, 2.588866, 39.860646]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                  evidence: simulation}
                models:
                - {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                  evidence: simulation}
                - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                  evidence: simulation}
                options: {}
                predicted:
                  keypoints:
                  - {name: teardrop, side: right, x: 197.39, y: 256.01, confidence: 0.98, source: model}
                  - {name: acetabulum_lateral, side: right, x: 145.28, y: 204.19, confidence: 0.977, source: model}
                  - {name: ischial_tuberosity, side: right, x: 213.08, y: 309.89, confidence: 0.986, source: model}
                  - {name: iliac_crest, side: right, x: 165.66, y: 50.12, confidence: 0.948, source: model}
                  - {name: iliac_wing, side: right, x: 83.12, y: 105.0, confidence: 0.966, source: model}
                  - {name: pubis, side: right, x: 238.54, y: 261.46, confidence: 0.971, source: model}
                  - {name: obturator_medial, side: right, x: 230.05, y: 282.82, confidence: 0.919, source: model}
                  - {name: obturator_lateral, side: right, x: 205.53, y: 269.08, confidence: 0.964, source: model}
                  - {name: teardrop, side: left, x: 323.86, y: 250.41, confidence: 0.98, source: model}
                  - {name: acetabulum_lateral, side: left, x: 373.63, y: 192.23, confidence: 0.957, source: model}
                  - {name: ischial_tuberosity, side: left, x: 330.26, y: 306.1, confidence: 0.952, source: model}
                  - {name: iliac_crest, side: left, x: 360.44, y: 39.28, confidence: 0.973, source: model}
                  - {name: iliac_wing, side: left, x: 424.33, y: 85.48, confidence: 0.978, source: model}
                  - {name: pubis, side: left, x: 266.86, y: 262.55, confidence: 0.979, source: model}
                  - {name: obturator_medial, side: left, x: 292.14, y: 275.37, confidence: 0.945, source: model}
                  - {name: obturator_lateral, side: left, x: 326.85, y: 267.88, confidence: 0.953, source: model}
                  contours: []
                  withheld: []
                  withheld_contours: []
                  flags: []
                  warnings: []
                  errors:
                  - {name: teardrop, side: right, error: 1.4318941831588745}
                  - {name: acetabulum_lateral, side: right, error: 1.7068710327148438}
                  - {name: ischial_tuberosity, side: right, error: 0.966440737247467}
                  - {name: iliac_crest, side: right, error: 1.5332642793655396}
                  - {name: iliac_wing, side: right, error: 1.090505599975586}
                  - {name: pubis, side: right, error: 1.1037964820861816}
                  - {name: obturator_medial, side: right, error: 3.9019601345062256}
                  - {name: obturator_lateral, side: right, error: 2.4347710609436035}
                  - {name: teardrop, side: left, error: 1.5663721561431885}
                  - {name: acetabulum_lateral, side: left, error: 2.1786916255950928}
                  - {name: ischial_tuberosity, side: left, error: 1.5454188585281372}
                  - {name: iliac_crest, side: left, error: 2.1513619422912598}
                  - {name: iliac_wing, side: left, error: 1.2406485080718994}
                  - {name: pubis, side: left, error: 0.8462117910385132}
                  - {name: obturator_medial, side: left, error: 3.3489503860473633}
                  - {name: obturator_lateral, side: left, error: 3.588127613067627}
                  estimates:
                  - {name: tilt, value: 10.690827369689941, half_width: 6.045057773590088}
                  - {name: rotation, value: -9.990716934204102, half_width: 2.904511823415756}
                  calibration:
                    obturator_ratio: {scale: 0.68, floor: 0.0, evidence: clinical-readers}
                    tilt: {scale: 2.0, floor: 0.0, evidence: simulation}
                    rotation: {scale: 2.082, floor: 0.0, evidence: simulation}
                    pelvic_obliquity: {scale: 1.538, floor: 0.0, evidence: simulation}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 8.2, inference: 29.2, measure: 2.7, overlay: 19.7}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
        description: The file under any content type, or in `multipart/related; type="application/dicom"`.
  /v1/pelvis-tilt/report:
    post:
      summary: The result of pelvis-tilt with a reader's keypoints in place of the model's
      operationId: pelvis-tilt-report
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: pelvis-tilt
                keypoints:
                - {name: teardrop, side: right, x: 197.39, y: 256.01, confidence: 0.98, source: model}
                - {name: acetabulum_lateral, side: right, x: 145.28, y: 204.19, confidence: 0.977, source: model}
                - {name: ischial_tuberosity, side: right, x: 213.08, y: 309.89, confidence: 0.986, source: model}
                - {name: iliac_crest, side: right, x: 165.66, y: 50.12, confidence: 0.948, source: model}
                - {name: iliac_wing, side: right, x: 83.12, y: 105.0, confidence: 0.966, source: model}
                - {name: pubis, side: right, x: 238.54, y: 261.46, confidence: 0.971, source: model}
                - {name: obturator_medial, side: right, x: 230.05, y: 282.82, confidence: 0.919, source: model}
                - {name: obturator_lateral, side: right, x: 205.53, y: 269.08, confidence: 0.964, source: model}
                - {name: teardrop, side: left, x: 323.86, y: 250.41, confidence: 0.98, source: model}
                - {name: acetabulum_lateral, side: left, x: 373.63, y: 192.23, confidence: 0.957, source: model}
                - {name: ischial_tuberosity, side: left, x: 330.26, y: 306.1, confidence: 0.952, source: model}
                - {name: iliac_crest, side: left, x: 360.44, y: 39.28, confidence: 0.973, source: model}
                - {name: iliac_wing, side: left, x: 424.33, y: 85.48, confidence: 0.978, source: model}
                - {name: pubis, side: left, x: 266.86, y: 262.55, confidence: 0.979, source: model}
                - {name: obturator_medial, side: left, x: 292.14, y: 275.37, confidence: 0.945, source: model}
                - {name: obturator_lateral, side: left, x: 326.85, y: 267.88, confidence: 0.953, source: model}
                contours: []
                flags: []
                angles:
                - name: tilt
                  value: 10.7
                  unit: deg
                  interval: [4.6, 16.7]
                  label: out_of_range
                  mark: abnormal
                  corrected: false
                - name: rotation
                  value: -10.0
                  unit: deg
                  interval: [-12.9, -7.1]
                  label: out_of_range
                  mark: abnormal
                  corrected: false
                - name: pelvic_obliquity
                  value: 2.5
                  unit: deg
                  interval: [1.1, 4.0]
                  corrected: false
                distances: []
                scores:
                - name: obturator_ratio
                  value: 0.682
                  unit: '1'
                  interval: [0.572, 0.793]
                  corrected: false
                - {name: positioning, value: 0.0, unit: '1', label: out_of_range, mark: abnormal, corrected: false}
                warnings: []
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.60355010542044738097112201453655455620
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.46326203743604393061223583490022973016
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.73859359099114649697790220650120447705
                  sha256: 69fc66b18b39337e733fc61f354a1657c409629a3ed82626dedbf47c528b84c9
                  rows: 443
                  columns: 484
                  frame: 0
                  spacing_mm: [0.2777, 0.2777]
                  pixel_aspect: 1.0
                  calibration: magnification-corrected
                  side_source: dicom
                  sides_swapped: false
                  age:
                    days: [365, 395]
                    source: patient_age
                  view: ap
                overlay:
                  media_type: image/jpeg
                  width: 1253
                  height: 1280
                  matrix:
                  - [2.588866, 0.0, 0.788896]
                  - [0.0, 2.588866, 39.860646]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                  evidence: simulation}
                models:
                - {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                  evidence: simulation}
                - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                  evidence: simulation}
                options: {}
                predicted:
                  keypoints:
                  - {name: teardrop, side: right, x: 197.39, y: 256.01, confidence: 0.98, source: model}
                  - {name: acetabulum_lateral, side: right, x: 145.28, y: 204.19, confidence: 0.977, source: model}
                  - {name: ischial_tuberosity, side: right, x: 213.08, y: 309.89, confidence: 0.986, source: model}
                  - {name: iliac_crest, side: right, x: 165.66, y: 50.12, confidence: 0.948, source: model}
                  - {name: iliac_wing, side: right, x: 83.12, y: 105.0, confidence: 0.966, source: model}
                  - {name: pubis, side: right, x: 238.54, y: 261.46, confidence: 0.971, source: model}
                  - {name: obturator_medial, side: right, x: 230.05, y: 282.82, confidence: 0.919, source: model}
                  - {name: obturator_lateral, side: right, x: 205.53, y: 269.08, confidence: 0.964, source: model}
                  - {name: teardrop, side: left, x: 323.86, y: 250.41, confidence: 0.98, source: model}
                  - {name: acetabulum_lateral, side: left, x: 373.63, y: 192.23, confidence: 0.957, source: model}
                  - {name: ischial_tuberosity, side: left, x: 330.26, y: 306.1, confidence: 0.952, source: model}
                  - {name: iliac_crest, side: left, x: 360.44, y: 39.28, confidence: 0.973, source: model}
                  - {name: iliac_wing, side: left, x: 424.33, y: 85.48, confidence: 0.978, source: model}
                  - {name: pubis, side: left, x: 266.86, y: 262.55, confidence: 0.979, source: model}
                  - {name: obturator_medial, side: left, x: 292.14, y: 275.37, confidence: 0.945, source: model}
                  - {name: obturator_lateral, side: left, x: 326.85, y: 267.88, confidence: 0.953, source: model}
                  contours: []
                  withheld: []
                  withheld_contours: []
                  flags: []
                  warnings: []
                  errors:
                  - {name: teardrop, side: right, error: 1.4318941831588745}
                  - {name: acetabulum_lateral, side: right, error: 1.7068710327148438}
                  - {name: ischial_tuberosity, side: right, error: 0.966440737247467}
                  - {name: iliac_crest, side: right, error: 1.5332642793655396}
                  - {name: iliac_wing, side: right, error: 1.090505599975586}
                  - {name: pubis, side: right, error: 1.1037964820861816}
                  - {name: obturator_medial, side: right, error: 3.9019601345062256}
                  - {name: obturator_lateral, side: right, error: 2.4347710609436035}
                  - {name: teardrop, side: left, error: 1.5663721561431885}
                  - {name: acetabulum_lateral, side: left, error: 2.1786916255950928}
                  - {name: ischial_tuberosity, side: left, error: 1.5454188585281372}
                  - {name: iliac_crest, side: left, error: 2.1513619422912598}
                  - {name: iliac_wing, side: left, error: 1.2406485080718994}
                  - {name: pubis, side: left, error: 0.8462117910385132}
                  - {name: obturator_medial, side: left, error: 3.3489503860473633}
                  - {name: obturator_lateral, side: left, error: 3.588127613067627}
                  estimates:
                  - {name: tilt, value: 10.690827369689941, half_width: 6.045057773590088}
                  - {name: rotation, value: -9.990716934204102, half_width: 2.904511823415756}
                  calibration:
                    obturator_ratio: {scale: 0.68, floor: 0.0, evidence: clinical-readers}
                    tilt: {scale: 2.0, floor: 0.0, evidence: simulation}
                    rotation: {scale: 2.082, floor: 0.0, evidence: simulation}
                    pelvic_obliquity: {scale: 1.538, floor: 0.0, evidence: simulation}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 8.2, inference: 29.2, measure: 2.7, overlay: 19.7}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/long-leg:
    post:
      summary: Alignment angles and lengths on a standing radiograph of one leg or both
      operationId: long-leg
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: long-leg
                keypoints:
                - {name: femoral_head_centre, side: right, x: 255.58, y: 155.24, confidence: 0.994, source: model}
                - {name: greater_trochanter, side: right, x: 169.09, y: 154.8, confidence: 0.98, source: model}
                - {name: femoral_condyle_lateral, side: right, x: 141.65, y: 1045.86, confidence: 0.99,
                  source: model}
                - {name: femoral_condyle_medial, side: right, x: 242.56, y: 1049.91, confidence: 0.989,
                  source: model}
                - {name: femoral_notch, side: right, x: 188.92, y: 1025.28, confidence: 0.994, source: model}
                - {name: tibial_plateau_lateral, side: right, x: 120.03, y: 1051.41, confidence: 0.966,
                  source: model}
                - {name: tibial_plateau_medial, side: right, x: 260.24, y: 1057.54, confidence: 0.984,
                  source: model}
                - {name: tibial_spine, side: right, x: 189.65, y: 1041.43, confidence: 0.991, source: model}
                - {name: plafond_lateral, side: right, x: 185.53, y: 1781.06, confidence: 0.936, source: model}
                - {name: plafond_medial, side: right, x: 237.84, y: 1779.55, confidence: 0.92, source: model}
                - {name: femoral_head_centre, side: left, x: 616.81, y: 161.47, confidence: 0.992, source: model}
                - {name: greater_trochanter, side: left, x: 711.15, y: 152.52, confidence: 0.987, source: model}
                - {name: femoral_condyle_lateral, side: left, x: 626.21, y: 1047.36, confidence: 0.985,
                  source: model}
                - {name: femoral_condyle_medial, side: left, x: 537.25, y: 1052.75, confidence: 0.988,
                  source: model}
                - {name: femoral_notch, side: left, x: 581.73, y: 1050.06, confidence: 0.986, source: model}
                - {name: tibial_plateau_lateral, side: left, x: 667.2, y: 1064.05, confidence: 0.977,
                  source: model}
                - {name: tibial_plateau_medial, side: left, x: 502.47, y: 1072.96, confidence: 0.988,
                  source: model}
                - {name: tibial_spine, side: left, x: 584.83, y: 1068.51, confidence: 0.982, source: model}
                - {name: plafond_lateral, side: left, x: 615.31, y: 1803.01, confidence: 0.972, source: model}
                - {name: plafond_medial, side: left, x: 555.21, y: 1804.5, confidence: 0.974, source: model}
                contours: []
                flags:
                - {name: knee_implant, side: left}
                angles:
                - name: hka
                  side: right
                  value: -6.1
                  unit: deg
                  interval: [-6.5, -5.7]
                  label: varus
                  mark: abnormal
                  corrected: false
                - name: mldfa
                  side: right
                  value: 92.1
                  unit: deg
                  interval: [91.7, 92.5]
                  label: high
                  mark: abnormal
                  corrected: false
                - name: mpta
                  side: right
                  value: 85.8
                  unit: deg
                  interval: [84.8, 86.8]
                  label: usual
                  corrected: false
                - name: ldta
                  side: right
                  value: 89.9
                  unit: deg
                  interval: [85.1, 94.8]
                  label: usual
                  mark: borderline
                  corrected: false
                - name: jlca
                  side: right
                  value: -0.2
                  unit: deg
                  interval: [-1.0, 0.6]
                  label: usual
                  corrected: false
                - name: mlpfa
                  side: right
                  value: 85.9
                  unit: deg
                  interval: [83.9, 88.0]
                  corrected: false
                - name: arithmetic_hka
                  side: right
                  value: -6.3
                  unit: deg
                  interval: [-7.1, -5.5]
                  corrected: false
                - name: joint_line_obliquity
                  side: right
                  value: 177.9
                  unit: deg
                  interval: [176.9, 178.8]
                  corrected: false
                - name: hka
                  side: left
                  value: 2.3
                  unit: deg
                  interval: [2.0, 2.6]
                  corrected: false
                - name: mldfa
                  side: left
                  value: 84.3
                  unit: deg
                  interval: [83.9, 84.7]
                  corrected: false
                - name: mpta
                  side: left
                  value: 86.9
                  unit: deg
                  interval: [86.4, 87.5]
                  corrected: false
                - name: ldta
                  side: left
                  value: 88.6
                  unit: deg
                  interval: [85.5, 91.7]
                  corrected: false
                - name: jlca
                  side: left
                  value: 0.4
                  unit: deg
                  interval: [-0.2, 1.0]
                  corrected: false
                - name: mlpfa
                  side: left
                  value: 97.7
                  unit: deg
                  interval: [95.7, 99.6]
                  corrected: false
                - name: arithmetic_hka
                  side: left
                  value: 2.7
                  unit: deg
                  interval: [2.1, 3.3]
                  corrected: false
                - name: joint_line_obliquity
                  side: left
                  value: 171.2
                  unit: deg
                  interval: [170.5, 172.0]
                  corrected: false
                distances:
                - name: mechanical_axis_deviation
                  side: right
                  value: -21.0
                  unit: mm
                  interval: [-23.0, -19.0]
                  label: medial
                  corrected: false
                - name: leg_length
                  side: right
                  value: 812.8
                  unit: mm
                  interval: [811.1, 814.5]
                  corrected: false
                - name: femur_length
                  side: right
                  value: 436.3
                  unit: mm
                  interval: [435.1, 437.5]
                  corrected: false
                - name: tibia_length
                  side: right
                  value: 369.6
                  unit: mm
                  interval: [368.2, 371.0]
                  corrected: false
                - name: mechanical_axis_deviation
                  side: left
                  value: 7.3
                  unit: mm
                  interval: [6.0, 8.5]
                  label: lateral
                  corrected: false
                - name: leg_length
                  side: left
                  value: 821.3
                  unit: mm
                  interval: [819.8, 822.8]
                  corrected: false
                - name: femur_length
                  side: left
                  value: 444.6
                  unit: mm
                  interval: [443.3, 446.0]
                  corrected: false
                - name: tibia_length
                  side: left
                  value: 367.6
                  unit: mm
                  interval: [366.8, 368.5]
                  corrected: false
                - name: leg_length_discrepancy
                  value: -8.5
                  unit: mm
                  interval: [-10.5, -6.4]
                  corrected: false
                - name: bone_length_discrepancy
                  value: -6.4
                  unit: mm
                  interval: [-8.4, -4.4]
                  corrected: false
                scores:
                - name: weight_bearing_line
                  side: right
                  value: 20.7
                  unit: '%'
                  interval: [18.3, 23.0]
                  corrected: false
                - {name: cpak, side: right, unit: '1', label: IV, corrected: false}
                - name: weight_bearing_line
                  side: left
                  value: 58.8
                  unit: '%'
                  interval: [57.5, 60.2]
                  corrected: false
                - {name: cpak, side: left, unit: '1', reason: knee_implant, corrected: false}
                warnings:
                - {code: borderline, message: 'Right leg: near a limit (LDTA).', side: right}
                - {code: knee_implant, message: 'Left leg: the knee is replaced, so the usual ranges do
                    not apply.', side: left}
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.14857131514330896776463147615038694058
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.10342954121634010868819267890135356887
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.77883607283146266384669895874865897670
                  sha256: c9d760821b07cb98a83c94777a85d5b98141970c27bd20ef9e74edf9f911078b
                  rows: 1961
                  columns: 813
                  frame: 0
                  spacing_mm: [0.5, 0.5]
                  pixel_aspect: 1.0
                  calibration: magnification-corrected
                  side_source: dicom
                  sides_swapped: false
                  view: ap
                overlay:
                  media_type: image/jpeg
                  width: 1733
                  height: 2560
                  matrix:
                  - [1.010606, 0.0, 456.193917]
                  - [0.0, 1.010606, 54.106007]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: long-leg, version: '5', sha256: d4f4eaa2c28f3255da01f7dcc83e26a183cc421a9e177ce0fa895f8db13ef7c8,
                  evidence: simulation}
                models:
                - {name: long-leg, version: '5', sha256: d4f4eaa2c28f3255da01f7dcc83e26a183cc421a9e177ce0fa895f8db13ef7c8,
                  evidence: simulation}
                - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                  evidence: simulation}
                options: {}
                predicted:
                  keypoints:
                  - {name: femoral_head_centre, side: right, x: 255.58, y: 155.24, confidence: 0.994,
                    source: model}
                  - {name: greater_trochanter, side: right, x: 169.09, y: 154.8, confidence: 0.98, source: model}
                  - {name: femoral_condyle_lateral, side: right, x: 141.65, y: 1045.86, confidence: 0.99,
                    source: model}
                  - {name: femoral_condyle_medial, side: right, x: 242.56, y: 1049.91, confidence: 0.989,
                    source: model}
                  - {name: femoral_notch, side: right, x: 188.92, y: 1025.28, confidence: 0.994, source: model}
                  - {name: tibial_plateau_lateral, side: right, x: 120.03, y: 1051.41, confidence: 0.966,
                    source: model}
                  - {name: tibial_plateau_medial, side: right, x: 260.24, y: 1057.54, confidence: 0.984,
                    source: model}
                  - {name: tibial_spine, side: right, x: 189.65, y: 1041.43, confidence: 0.991, source: model}
                  - {name: plafond_lateral, side: right, x: 185.53, y: 1781.06, confidence: 0.936, source: model}
                  - {name: plafond_medial, side: right, x: 237.84, y: 1779.55, confidence: 0.92, source: model}
                  - {name: femoral_head_centre, side: left, x: 616.81, y: 161.47, confidence: 0.992, source: model}
                  - {name: greater_trochanter, side: left, x: 711.15, y: 152.52, confidence: 0.987, source: model}
                  - {name: femoral_condyle_lateral, side: left, x: 626.21, y: 1047.36, confidence: 0.985,
                    source: model}
                  - {name: femoral_condyle_medial, side: left, x: 537.25, y: 1052.75, confidence: 0.988,
                    source: model}
                  - {name: femoral_notch, side: left, x: 581.73, y: 1050.06, confidence: 0.986, source: model}
                  - {name: tibial_plateau_lateral, side: left, x: 667.2, y: 1064.05, confidence: 0.977,
                    source: model}
                  - {name: tibial_plateau_medial, side: left, x: 502.47, y: 1072.96, confidence: 0.988,
                    source: model}
                  - {name: tibial_spine, side: left, x: 584.83, y: 1068.51, confidence: 0.982, source: model}
                  - {name: plafond_lateral, side: left, x: 615.31, y: 1803.01, confidence: 0.972, source: model}
                  - {name: plafond_medial, side: left, x: 555.21, y: 1804.5, confidence: 0.974, source: model}
                  contours: []
                  withheld: []
                  withheld_contours: []
                  flags:
                  - {name: knee_implant, side: left}
                  warnings: []
                  errors:
                  - {name: femoral_head_centre, side: right, error: 1.6218500137329102}
                  - {name: greater_trochanter, side: right, error: 1.846816062927246}
                  - {name: femoral_condyle_lateral, side: right, error: 1.3164380292198377}
                  - {name: femoral_condyle_medial, side: right, error: 1.2150631750309282}
                  - {name: femoral_notch, side: right, error: 0.7058022251388604}
                  - {name: tibial_plateau_lateral, side: right, error: 1.8316008364436005}
                  - {name: tibial_plateau_medial, side: right, error: 1.663658998226765}
                  - {name: tibial_spine, side: right, error: 1.9661737429320063}
                  - {name: plafond_lateral, side: right, error: 2.8501248956628036}
                  - {name: plafond_medial, side: right, error: 2.612273805296976}
                  - {name: femoral_head_centre, side: left, error: 1.6953072547912598}
                  - {name: greater_trochanter, side: left, error: 1.8974469900131226}
                  - {name: femoral_condyle_lateral, side: left, error: 1.1112592024259007}
                  - {name: femoral_condyle_medial, side: left, error: 1.0801916159052116}
                  - {name: femoral_notch, side: left, error: 1.0957254091655562}
                  - {name: tibial_plateau_lateral, side: left, error: 0.9268298735867274}
                  - {name: tibial_plateau_medial, side: left, error: 1.0914718891394324}
                  - {name: tibial_spine, side: left, error: 1.0091508813630798}
                  - {name: plafond_lateral, side: left, error: 2.056027889251709}
                  - {name: plafond_medial, side: left, error: 1.9360078573226929}
                  estimates: []
                  calibration:
                    hka: {scale: 1.6, floor: 0.0, evidence: simulation}
                    mldfa: {scale: 0.4, floor: 0.0, evidence: simulation}
                    mpta: {scale: 1.0, floor: 0.0, evidence: simulation}
                    ldta: {scale: 1.147, floor: 0.0, evidence: simulation}
                    jlca: {scale: 0.538, floor: 0.0, evidence: simulation}
                    mechanical_axis_deviation: {scale: 1.692, floor: 0.0, evidence: simulation}
                    leg_length: {scale: 1.364, floor: 0.0, evidence: simulation}
                    femur_length: {scale: 1.368, floor: 0.0, evidence: simulation}
                    tibia_length: {scale: 1.0, floor: 0.0, evidence: simulation}
                    mlpfa: {scale: 1.259, floor: 0.0, evidence: simulation}
                    weight_bearing_line: {scale: 1.758, floor: 0.0, evidence: simulation}
                    arithmetic_hka: {scale: 0.538, floor: 0.0, evidence: simulation}
                    joint_line_obliquity: {scale: 0.667, floor: 0.0, evidence: simulation}
                    leg_length_discrepancy: {scale: 1.209, floor: 0.0, evidence: simulation}
                    bone_length_discrepancy: {scale: 0.95, floor: 0.0, evidence: simulation}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 30.8, inference: 185.6, measure: 12.5, overlay: 67.5}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
        description: The file under any content type, or in `multipart/related; type="application/dicom"`.
  /v1/long-leg/report:
    post:
      summary: The result of long-leg with a reader's keypoints in place of the model's
      operationId: long-leg-report
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
              example:
                analysis: long-leg
                keypoints:
                - {name: femoral_head_centre, side: right, x: 255.58, y: 155.24, confidence: 0.994, source: model}
                - {name: greater_trochanter, side: right, x: 169.09, y: 154.8, confidence: 0.98, source: model}
                - {name: femoral_condyle_lateral, side: right, x: 141.65, y: 1045.86, confidence: 0.99,
                  source: model}
                - {name: femoral_condyle_medial, side: right, x: 242.56, y: 1049.91, confidence: 0.989,
                  source: model}
                - {name: femoral_notch, side: right, x: 188.92, y: 1025.28, confidence: 0.994, source: model}
                - {name: tibial_plateau_lateral, side: right, x: 120.03, y: 1051.41, confidence: 0.966,
                  source: model}
                - {name: tibial_plateau_medial, side: right, x: 260.24, y: 1057.54, confidence: 0.984,
                  source: model}
                - {name: tibial_spine, side: right, x: 189.65, y: 1041.43, confidence: 0.991, source: model}
                - {name: plafond_lateral, side: right, x: 185.53, y: 1781.06, confidence: 0.936, source: model}
                - {name: plafond_medial, side: right, x: 237.84, y: 1779.55, confidence: 0.92, source: model}
                - {name: femoral_head_centre, side: left, x: 616.81, y: 161.47, confidence: 0.992, source: model}
                - {name: greater_trochanter, side: left, x: 711.15, y: 152.52, confidence: 0.987, source: model}
                - {name: femoral_condyle_lateral, side: left, x: 626.21, y: 1047.36, confidence: 0.985,
                  source: model}
                - {name: femoral_condyle_medial, side: left, x: 537.25, y: 1052.75, confidence: 0.988,
                  source: model}
                - {name: femoral_notch, side: left, x: 581.73, y: 1050.06, confidence: 0.986, source: model}
                - {name: tibial_plateau_lateral, side: left, x: 667.2, y: 1064.05, confidence: 0.977,
                  source: model}
                - {name: tibial_plateau_medial, side: left, x: 502.47, y: 1072.96, confidence: 0.988,
                  source: model}
                - {name: tibial_spine, side: left, x: 584.83, y: 1068.51, confidence: 0.982, source: model}
                - {name: plafond_lateral, side: left, x: 615.31, y: 1803.01, confidence: 0.972, source: model}
                - {name: plafond_medial, side: left, x: 555.21, y: 1804.5, confidence: 0.974, source: model}
                contours: []
                flags:
                - {name: knee_implant, side: left}
                angles:
                - name: hka
                  side: right
                  value: -6.1
                  unit: deg
                  interval: [-6.5, -5.7]
                  label: varus
                  mark: abnormal
                  corrected: false
                - name: mldfa
                  side: right
                  value: 92.1
                  unit: deg
                  interval: [91.7, 92.5]
                  label: high
                  mark: abnormal
                  corrected: false
                - name: mpta
                  side: right
                  value: 85.8
                  unit: deg
                  interval: [84.8, 86.8]
                  label: usual
                  corrected: false
                - name: ldta
                  side: right
                  value: 89.9
                  unit: deg
                  interval: [85.1, 94.8]
                  label: usual
                  mark: borderline
                  corrected: false
                - name: jlca
                  side: right
                  value: -0.2
                  unit: deg
                  interval: [-1.0, 0.6]
                  label: usual
                  corrected: false
                - name: mlpfa
                  side: right
                  value: 85.9
                  unit: deg
                  interval: [83.9, 88.0]
                  corrected: false
                - name: arithmetic_hka
                  side: right
                  value: -6.3
                  unit: deg
                  interval: [-7.1, -5.5]
                  corrected: false
                - name: joint_line_obliquity
                  side: right
                  value: 177.9
                  unit: deg
                  interval: [176.9, 178.8]
                  corrected: false
                - name: hka
                  side: left
                  value: 2.3
                  unit: deg
                  interval: [2.0, 2.6]
                  corrected: false
                - name: mldfa
                  side: left
                  value: 84.3
                  unit: deg
                  interval: [83.9, 84.7]
                  corrected: false
                - name: mpta
                  side: left
                  value: 86.9
                  unit: deg
                  interval: [86.4, 87.5]
                  corrected: false
                - name: ldta
                  side: left
                  value: 88.6
                  unit: deg
                  interval: [85.5, 91.7]
                  corrected: false
                - name: jlca
                  side: left
                  value: 0.4
                  unit: deg
                  interval: [-0.2, 1.0]
                  corrected: false
                - name: mlpfa
                  side: left
                  value: 97.7
                  unit: deg
                  interval: [95.7, 99.6]
                  corrected: false
                - name: arithmetic_hka
                  side: left
                  value: 2.7
                  unit: deg
                  interval: [2.1, 3.3]
                  corrected: false
                - name: joint_line_obliquity
                  side: left
                  value: 171.2
                  unit: deg
                  interval: [170.5, 172.0]
                  corrected: false
                distances:
                - name: mechanical_axis_deviation
                  side: right
                  value: -21.0
                  unit: mm
                  interval: [-23.0, -19.0]
                  label: medial
                  corrected: false
                - name: leg_length
                  side: right
                  value: 812.8
                  unit: mm
                  interval: [811.1, 814.5]
                  corrected: false
                - name: femur_length
                  side: right
                  value: 436.3
                  unit: mm
                  interval: [435.1, 437.5]
                  corrected: false
                - name: tibia_length
                  side: right
                  value: 369.6
                  unit: mm
                  interval: [368.2, 371.0]
                  corrected: false
                - name: mechanical_axis_deviation
                  side: left
                  value: 7.3
                  unit: mm
                  interval: [6.0, 8.5]
                  label: lateral
                  corrected: false
                - name: leg_length
                  side: left
                  value: 821.3
                  unit: mm
                  interval: [819.8, 822.8]
                  corrected: false
                - name: femur_length
                  side: left
                  value: 444.6
                  unit: mm
                  interval: [443.3, 446.0]
                  corrected: false
                - name: tibia_length
                  side: left
                  value: 367.6
                  unit: mm
                  interval: [366.8, 368.5]
                  corrected: false
                - name: leg_length_discrepancy
                  value: -8.5
                  unit: mm
                  interval: [-10.5, -6.4]
                  corrected: false
                - name: bone_length_discrepancy
                  value: -6.4
                  unit: mm
                  interval: [-8.4, -4.4]
                  corrected: false
                scores:
                - name: weight_bearing_line
                  side: right
                  value: 20.7
                  unit: '%'
                  interval: [18.3, 23.0]
                  corrected: false
                - {name: cpak, side: right, unit: '1', label: IV, corrected: false}
                - name: weight_bearing_line
                  side: left
                  value: 58.8
                  unit: '%'
                  interval: [57.5, 60.2]
                  corrected: false
                - {name: cpak, side: left, unit: '1', reason: knee_implant, corrected: false}
                warnings:
                - {code: borderline, message: 'Right leg: near a limit (LDTA).', side: right}
                - {code: knee_implant, message: 'Left leg: the knee is replaced, so the usual ranges do
                    not apply.', side: left}
                notice: For research use. Not a medical device.
                image:
                  sop_instance_uid: 1.2.826.0.1.3680043.8.498.14857131514330896776463147615038694058
                  study_instance_uid: 1.2.826.0.1.3680043.8.498.10342954121634010868819267890135356887
                  series_instance_uid: 1.2.826.0.1.3680043.8.498.77883607283146266384669895874865897670
                  sha256: c9d760821b07cb98a83c94777a85d5b98141970c27bd20ef9e74edf9f911078b
                  rows: 1961
                  columns: 813
                  frame: 0
                  spacing_mm: [0.5, 0.5]
                  pixel_aspect: 1.0
                  calibration: magnification-corrected
                  side_source: dicom
                  sides_swapped: false
                  view: ap
                overlay:
                  media_type: image/jpeg
                  width: 1733
                  height: 2560
                  matrix:
                  - [1.010606, 0.0, 456.193917]
                  - [0.0, 1.010606, 54.106007]
                  data: /9j/4AAQSkZJRgABAQAAAQAB
                withheld: []
                withheld_contours: []
                model: {name: long-leg, version: '5', sha256: d4f4eaa2c28f3255da01f7dcc83e26a183cc421a9e177ce0fa895f8db13ef7c8,
                  evidence: simulation}
                models:
                - {name: long-leg, version: '5', sha256: d4f4eaa2c28f3255da01f7dcc83e26a183cc421a9e177ce0fa895f8db13ef7c8,
                  evidence: simulation}
                - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                  evidence: simulation}
                options: {}
                predicted:
                  keypoints:
                  - {name: femoral_head_centre, side: right, x: 255.58, y: 155.24, confidence: 0.994,
                    source: model}
                  - {name: greater_trochanter, side: right, x: 169.09, y: 154.8, confidence: 0.98, source: model}
                  - {name: femoral_condyle_lateral, side: right, x: 141.65, y: 1045.86, confidence: 0.99,
                    source: model}
                  - {name: femoral_condyle_medial, side: right, x: 242.56, y: 1049.91, confidence: 0.989,
                    source: model}
                  - {name: femoral_notch, side: right, x: 188.92, y: 1025.28, confidence: 0.994, source: model}
                  - {name: tibial_plateau_lateral, side: right, x: 120.03, y: 1051.41, confidence: 0.966,
                    source: model}
                  - {name: tibial_plateau_medial, side: right, x: 260.24, y: 1057.54, confidence: 0.984,
                    source: model}
                  - {name: tibial_spine, side: right, x: 189.65, y: 1041.43, confidence: 0.991, source: model}
                  - {name: plafond_lateral, side: right, x: 185.53, y: 1781.06, confidence: 0.936, source: model}
                  - {name: plafond_medial, side: right, x: 237.84, y: 1779.55, confidence: 0.92, source: model}
                  - {name: femoral_head_centre, side: left, x: 616.81, y: 161.47, confidence: 0.992, source: model}
                  - {name: greater_trochanter, side: left, x: 711.15, y: 152.52, confidence: 0.987, source: model}
                  - {name: femoral_condyle_lateral, side: left, x: 626.21, y: 1047.36, confidence: 0.985,
                    source: model}
                  - {name: femoral_condyle_medial, side: left, x: 537.25, y: 1052.75, confidence: 0.988,
                    source: model}
                  - {name: femoral_notch, side: left, x: 581.73, y: 1050.06, confidence: 0.986, source: model}
                  - {name: tibial_plateau_lateral, side: left, x: 667.2, y: 1064.05, confidence: 0.977,
                    source: model}
                  - {name: tibial_plateau_medial, side: left, x: 502.47, y: 1072.96, confidence: 0.988,
                    source: model}
                  - {name: tibial_spine, side: left, x: 584.83, y: 1068.51, confidence: 0.982, source: model}
                  - {name: plafond_lateral, side: left, x: 615.31, y: 1803.01, confidence: 0.972, source: model}
                  - {name: plafond_medial, side: left, x: 555.21, y: 1804.5, confidence: 0.974, source: model}
                  contours: []
                  withheld: []
                  withheld_contours: []
                  flags:
                  - {name: knee_implant, side: left}
                  warnings: []
                  errors:
                  - {name: femoral_head_centre, side: right, error: 1.6218500137329102}
                  - {name: greater_trochanter, side: right, error: 1.846816062927246}
                  - {name: femoral_condyle_lateral, side: right, error: 1.3164380292198377}
                  - {name: femoral_condyle_medial, side: right, error: 1.2150631750309282}
                  - {name: femoral_notch, side: right, error: 0.7058022251388604}
                  - {name: tibial_plateau_lateral, side: right, error: 1.8316008364436005}
                  - {name: tibial_plateau_medial, side: right, error: 1.663658998226765}
                  - {name: tibial_spine, side: right, error: 1.9661737429320063}
                  - {name: plafond_lateral, side: right, error: 2.8501248956628036}
                  - {name: plafond_medial, side: right, error: 2.612273805296976}
                  - {name: femoral_head_centre, side: left, error: 1.6953072547912598}
                  - {name: greater_trochanter, side: left, error: 1.8974469900131226}
                  - {name: femoral_condyle_lateral, side: left, error: 1.1112592024259007}
                  - {name: femoral_condyle_medial, side: left, error: 1.0801916159052116}
                  - {name: femoral_notch, side: left, error: 1.0957254091655562}
                  - {name: tibial_plateau_lateral, side: left, error: 0.9268298735867274}
                  - {name: tibial_plateau_medial, side: left, error: 1.0914718891394324}
                  - {name: tibial_spine, side: left, error: 1.0091508813630798}
                  - {name: plafond_lateral, side: left, error: 2.056027889251709}
                  - {name: plafond_medial, side: left, error: 1.9360078573226929}
                  estimates: []
                  calibration:
                    hka: {scale: 1.6, floor: 0.0, evidence: simulation}
                    mldfa: {scale: 0.4, floor: 0.0, evidence: simulation}
                    mpta: {scale: 1.0, floor: 0.0, evidence: simulation}
                    ldta: {scale: 1.147, floor: 0.0, evidence: simulation}
                    jlca: {scale: 0.538, floor: 0.0, evidence: simulation}
                    mechanical_axis_deviation: {scale: 1.692, floor: 0.0, evidence: simulation}
                    leg_length: {scale: 1.364, floor: 0.0, evidence: simulation}
                    femur_length: {scale: 1.368, floor: 0.0, evidence: simulation}
                    tibia_length: {scale: 1.0, floor: 0.0, evidence: simulation}
                    mlpfa: {scale: 1.259, floor: 0.0, evidence: simulation}
                    weight_bearing_line: {scale: 1.758, floor: 0.0, evidence: simulation}
                    arithmetic_hka: {scale: 0.538, floor: 0.0, evidence: simulation}
                    joint_line_obliquity: {scale: 0.667, floor: 0.0, evidence: simulation}
                    leg_length_discrepancy: {scale: 1.209, floor: 0.0, evidence: simulation}
                    bone_length_discrepancy: {scale: 0.95, floor: 0.0, evidence: simulation}
                  upright:
                  - [1, 0]
                  - [0, 1]
                  inverted: false
                  side_source: dicom
                  sides_renamed: false
                timing_ms: {decode: 30.8, inference: 185.6, measure: 12.5, overlay: 67.5}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/auto:
    post:
      summary: Every route that applies to the image
      operationId: auto
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Results'}
              example:
                results:
                - analysis: pelvis-xray
                  keypoints:
                  - {name: teardrop, side: right, x: 194.24, y: 334.79, confidence: 0.994, source: model}
                  - {name: sourcil_lateral, side: right, x: 102.58, y: 269.14, confidence: 0.993, source: model}
                  - {name: sourcil_medial, side: right, x: 160.39, y: 260.02, confidence: 0.779, source: model}
                  - {name: femoral_head_centre, side: right, x: 137.25, y: 305.63, confidence: 0.997,
                    source: model}
                  - {name: head_neck_junction, side: right, x: 135.33, y: 351.1, confidence: 0.995, source: model}
                  - {name: femoral_head_medial, side: right, x: 180.26, y: 304.14, confidence: 0.993,
                    source: model}
                  - {name: femoral_head_superior, side: right, x: 134.5, y: 262.98, confidence: 0.994,
                    source: model}
                  - {name: femoral_head_lateral, side: right, x: 93.61, y: 308.84, confidence: 0.984,
                    source: model}
                  - {name: femoral_neck_centre, side: right, x: 106.91, y: 338.76, confidence: 0.99, source: model}
                  - {name: lesser_trochanter, side: right, x: 134.73, y: 415.83, confidence: 0.994, source: model}
                  - {name: shaft_proximal, side: right, x: 80.74, y: 384.46, confidence: 0.989, source: model}
                  - {name: shaft_distal, side: right, x: 86.17, y: 545.95, confidence: 0.992, source: model}
                  - {name: ischial_tuberosity, side: right, x: 217.35, y: 431.94, confidence: 0.99, source: model}
                  - {name: iliac_crest, side: right, x: 158.47, y: 50.42, confidence: 0.85, source: model}
                  - {name: teardrop, side: left, x: 399.57, y: 334.93, confidence: 0.991, source: model}
                  - {name: sourcil_lateral, side: left, x: 490.86, y: 246.47, confidence: 0.994, source: model}
                  - {name: sourcil_medial, side: left, x: 421.96, y: 272.07, confidence: 0.961, source: model}
                  - {name: femoral_head_centre, side: left, x: 544.21, y: 193.02, confidence: 0.994, source: model}
                  - {name: head_neck_junction, side: left, x: 553.84, y: 231.85, confidence: 0.991, source: model}
                  - {name: femoral_head_medial, side: left, x: 505.17, y: 191.47, confidence: 0.986, source: model}
                  - {name: femoral_head_superior, side: left, x: 544.61, y: 154.84, confidence: 0.977,
                    source: model}
                  - {name: femoral_head_lateral, side: left, x: 582.78, y: 193.85, confidence: 0.986,
                    source: model}
                  - {name: femoral_neck_centre, side: left, x: 576.54, y: 217.55, confidence: 0.985, source: model}
                  - {name: lesser_trochanter, side: left, x: 571.74, y: 279.82, confidence: 0.986, source: model}
                  - {name: shaft_proximal, side: left, x: 615.14, y: 271.64, confidence: 0.989, source: model}
                  - {name: shaft_distal, side: left, x: 599.78, y: 433.16, confidence: 0.991, source: model}
                  - {name: ischial_tuberosity, side: left, x: 395.63, y: 431.33, confidence: 0.984, source: model}
                  - {name: iliac_crest, side: left, x: 487.09, y: 52.84, confidence: 0.898, source: model}
                  contours: []
                  flags: []
                  angles:
                  - name: centre_edge
                    side: right
                    value: 43.6
                    unit: deg
                    interval: [41.5, 45.7]
                    label: normal
                    mark: borderline
                    note: overcoverage
                    corrected: false
                  - name: tonnis
                    side: right
                    value: -9.0
                    unit: deg
                    interval: [-11.6, -6.4]
                    label: normal
                    corrected: false
                  - name: sharp
                    side: right
                    value: 35.6
                    unit: deg
                    interval: [34.0, 37.1]
                    label: normal
                    corrected: false
                  - {name: cup_inclination, side: right, unit: deg, reason: not_replaced, corrected: false}
                  - {name: cup_anteversion, side: right, unit: deg, reason: not_replaced, corrected: false}
                  - name: neck_shaft
                    side: right
                    value: 135.6
                    unit: deg
                    interval: [132.4, 138.7]
                    corrected: false
                  - name: centre_edge
                    side: left
                    value: -135.1
                    unit: deg
                    interval: [-137.1, -133.1]
                    label: dysplastic
                    mark: abnormal
                    corrected: false
                  - name: tonnis
                    side: left
                    value: 20.4
                    unit: deg
                    interval: [18.2, 22.7]
                    label: dysplastic
                    mark: abnormal
                    corrected: false
                  - name: sharp
                    side: left
                    value: 44.1
                    unit: deg
                    interval: [42.2, 46.1]
                    label: borderline
                    mark: borderline
                    corrected: false
                  - {name: cup_inclination, side: left, unit: deg, reason: not_replaced, corrected: false}
                  - {name: cup_anteversion, side: left, unit: deg, reason: not_replaced, corrected: false}
                  - name: neck_shaft
                    side: left
                    value: 121.8
                    unit: deg
                    interval: [116.2, 127.3]
                    corrected: false
                  - name: pelvic_obliquity
                    value: 0.0
                    unit: deg
                    interval: [-0.7, 0.6]
                    corrected: false
                  distances:
                  - name: femoral_offset
                    side: right
                    value: 29.6
                    unit: mm
                    interval: [26.3, 32.8]
                    corrected: false
                  - name: acetabular_offset
                    side: right
                    value: 28.5
                    unit: mm
                    interval: [27.3, 29.7]
                    corrected: false
                  - name: femoral_head_diameter
                    side: right
                    value: 43.4
                    unit: mm
                    interval: [42.6, 44.2]
                    corrected: false
                  - name: proximal_displacement
                    side: right
                    value: 0.0
                    unit: mm
                    interval: [0.0, 0.0]
                    corrected: false
                  - name: femoral_offset
                    side: left
                    value: 39.0
                    unit: mm
                    interval: [35.5, 42.5]
                    corrected: false
                  - name: acetabular_offset
                    side: left
                    value: 72.3
                    unit: mm
                    interval: [70.1, 74.4]
                    corrected: false
                  - name: femoral_head_diameter
                    side: left
                    value: 38.8
                    unit: mm
                    interval: [37.5, 40.2]
                    corrected: false
                  - name: proximal_displacement
                    side: left
                    value: 51.6
                    unit: mm
                    interval: [49.9, 53.3]
                    corrected: false
                  - name: leg_length_difference
                    value: 68.2
                    unit: mm
                    interval: [64.9, 71.4]
                    corrected: false
                  - name: pelvic_height
                    value: 190.0
                    unit: mm
                    interval: [187.9, 192.1]
                    corrected: false
                  scores:
                  - name: ddh
                    side: right
                    value: 0
                    unit: '1'
                    interval: [0, 0]
                    label: absent
                    corrected: false
                  - name: crowe
                    side: right
                    value: 0.0
                    unit: '1'
                    interval: [0.0, 0.0]
                    corrected: false
                  - name: extrusion_index
                    side: right
                    value: 10.4
                    unit: '%'
                    interval: [8.5, 12.2]
                    corrected: false
                  - name: ddh
                    side: left
                    value: 6
                    unit: '1'
                    interval: [6, 6]
                    label: present
                    mark: abnormal
                    corrected: false
                  - name: crowe
                    side: left
                    value: 0.272
                    unit: '1'
                    interval: [0.262, 0.282]
                    label: IV
                    mark: abnormal
                    note: displaced
                    corrected: false
                  - name: extrusion_index
                    side: left
                    value: 100.0
                    unit: '%'
                    interval: [100.0, 100.0]
                    corrected: false
                  warnings:
                  - {code: overcoverage, message: 'Right hip: centre-edge of 40 degrees or more (overcoverage).',
                    side: right}
                  - {code: subluxation, message: 'Left hip: the head has risen out of its socket (Crowe
                      IV).', side: left}
                  notice: For research use. Not a medical device.
                  image:
                    sop_instance_uid: 1.2.826.0.1.3680043.8.498.11096367370376708983769489998493864093
                    study_instance_uid: 1.2.826.0.1.3680043.8.498.94317914137143458181684409029936061717
                    series_instance_uid: 1.2.826.0.1.3680043.8.498.32181747905967001603071011401706927601
                    sha256: 669b1d6d956c61db441d7dea64b711cb390e63d84f99abf417d2be7acde6d076
                    rows: 614
                    columns: 680
                    frame: 0
                    spacing_mm: [0.5, 0.5]
                    pixel_aspect: 1.0
                    calibration: magnification-corrected
                    side_source: dicom
                    sides_swapped: false
                    view: ap
                  overlay:
                    media_type: image/jpeg
                    width: 1242
                    height: 1280
                    matrix:
                    - [1.223355, 0.0, 0.171109]
                    - [0.0, 1.223355, 99.041811]
                    data: /9j/4AAQSkZJRgABAQAAAQAB
                  withheld: []
                  withheld_contours: []
                  model: {name: pelvis-xray, version: '5', sha256: 22731374bc4c1dbd00c37c5728788b5642581deb3c68d1ccf771154a3815813b,
                    evidence: simulation}
                  models:
                  - {name: pelvis-xray, version: '5', sha256: 22731374bc4c1dbd00c37c5728788b5642581deb3c68d1ccf771154a3815813b,
                    evidence: simulation}
                  - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                    evidence: simulation}
                  - {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                    evidence: simulation}
                  options: {}
                  predicted:
                    keypoints:
                    - {name: teardrop, side: right, x: 194.24, y: 334.79, confidence: 0.994, source: model}
                    - {name: sourcil_lateral, side: right, x: 102.58, y: 269.14, confidence: 0.993, source: model}
                    - {name: sourcil_medial, side: right, x: 160.39, y: 260.02, confidence: 0.779, source: model}
                    - {name: femoral_head_centre, side: right, x: 137.25, y: 305.63, confidence: 0.997,
                      source: model}
                    - {name: head_neck_junction, side: right, x: 135.33, y: 351.1, confidence: 0.995,
                      source: model}
                    - {name: femoral_head_medial, side: right, x: 180.26, y: 304.14, confidence: 0.993,
                      source: model}
                    - {name: femoral_head_superior, side: right, x: 134.5, y: 262.98, confidence: 0.994,
                      source: model}
                    - {name: femoral_head_lateral, side: right, x: 93.61, y: 308.84, confidence: 0.984,
                      source: model}
                    - {name: femoral_neck_centre, side: right, x: 106.91, y: 338.76, confidence: 0.99,
                      source: model}
                    - {name: lesser_trochanter, side: right, x: 134.73, y: 415.83, confidence: 0.994,
                      source: model}
                    - {name: shaft_proximal, side: right, x: 80.74, y: 384.46, confidence: 0.989, source: model}
                    - {name: shaft_distal, side: right, x: 86.17, y: 545.95, confidence: 0.992, source: model}
                    - {name: ischial_tuberosity, side: right, x: 217.35, y: 431.94, confidence: 0.99,
                      source: model}
                    - {name: iliac_crest, side: right, x: 158.47, y: 50.42, confidence: 0.85, source: model}
                    - {name: teardrop, side: left, x: 399.57, y: 334.93, confidence: 0.991, source: model}
                    - {name: sourcil_lateral, side: left, x: 490.86, y: 246.47, confidence: 0.994, source: model}
                    - {name: sourcil_medial, side: left, x: 421.96, y: 272.07, confidence: 0.961, source: model}
                    - {name: femoral_head_centre, side: left, x: 544.21, y: 193.02, confidence: 0.994,
                      source: model}
                    - {name: head_neck_junction, side: left, x: 553.84, y: 231.85, confidence: 0.991,
                      source: model}
                    - {name: femoral_head_medial, side: left, x: 505.17, y: 191.47, confidence: 0.986,
                      source: model}
                    - {name: femoral_head_superior, side: left, x: 544.61, y: 154.84, confidence: 0.977,
                      source: model}
                    - {name: femoral_head_lateral, side: left, x: 582.78, y: 193.85, confidence: 0.986,
                      source: model}
                    - {name: femoral_neck_centre, side: left, x: 576.54, y: 217.55, confidence: 0.985,
                      source: model}
                    - {name: lesser_trochanter, side: left, x: 571.74, y: 279.82, confidence: 0.986, source: model}
                    - {name: shaft_proximal, side: left, x: 615.14, y: 271.64, confidence: 0.989, source: model}
                    - {name: shaft_distal, side: left, x: 599.78, y: 433.16, confidence: 0.991, source: model}
                    - {name: ischial_tuberosity, side: left, x: 395.63, y: 431.33, confidence: 0.984,
                      source: model}
                    - {name: iliac_crest, side: left, x: 487.09, y: 52.84, confidence: 0.898, source: model}
                    contours: []
                    withheld: []
                    withheld_contours: []
                    flags: []
                    warnings: []
                    errors:
                    - {name: teardrop, side: right, error: 1.0211360454559326}
                    - {name: sourcil_lateral, side: right, error: 0.7599461078643799}
                    - {name: sourcil_medial, side: right, error: 1.9279431055512646}
                    - {name: femoral_head_centre, side: right, error: 0.6126883625984192}
                    - {name: head_neck_junction, side: right, error: 0.7592675685882568}
                    - {name: femoral_head_medial, side: right, error: 1.0664013624191284}
                    - {name: femoral_head_superior, side: right, error: 1.1132322549819946}
                    - {name: femoral_head_lateral, side: right, error: 1.2256503105163574}
                    - {name: femoral_neck_centre, side: right, error: 1.126619577407837}
                    - {name: lesser_trochanter, side: right, error: 1.5271570682525635}
                    - {name: shaft_proximal, side: right, error: 1.852241039276123}
                    - {name: shaft_distal, side: right, error: 0.875164270401001}
                    - {name: ischial_tuberosity, side: right, error: 1.9705299139022827}
                    - {name: iliac_crest, side: right, error: 4.37180757522583}
                    - {name: teardrop, side: left, error: 1.5729466676712036}
                    - {name: sourcil_lateral, side: left, error: 0.9643411040306091}
                    - {name: sourcil_medial, side: left, error: 2.010408401489258}
                    - {name: femoral_head_centre, side: left, error: 0.993220329284668}
                    - {name: head_neck_junction, side: left, error: 1.0435523986816406}
                    - {name: femoral_head_medial, side: left, error: 1.7927353382110596}
                    - {name: femoral_head_superior, side: left, error: 1.6767573356628418}
                    - {name: femoral_head_lateral, side: left, error: 1.9070276021957397}
                    - {name: femoral_neck_centre, side: left, error: 1.9364489316940308}
                    - {name: lesser_trochanter, side: left, error: 2.3949623107910156}
                    - {name: shaft_proximal, side: left, error: 1.972996711730957}
                    - {name: shaft_distal, side: left, error: 0.9212784171104431}
                    - {name: ischial_tuberosity, side: left, error: 2.0573043823242188}
                    - {name: iliac_crest, side: left, error: 2.6102514266967773}
                    estimates:
                    - {name: tilt, value: -3.70755934715271, half_width: 4.61982908794845}
                    - {name: rotation, value: -5.205420255661011, half_width: 3.1421783118065876}
                    calibration:
                      centre_edge: {scale: 1.704, floor: 0.0, evidence: simulation}
                      tonnis: {scale: 1.241, floor: 0.0, evidence: simulation}
                      sharp: {scale: 1.614, floor: 0.0, evidence: simulation}
                      crowe: {scale: 1.219, floor: 0.0, evidence: simulation}
                      extrusion_index: {scale: 1.182, floor: 0.0, evidence: simulation}
                      cup_inclination: {scale: 0.969, floor: 0.0, evidence: simulation}
                      cup_anteversion: {scale: 1.004, floor: 0.0, evidence: simulation}
                      neck_shaft: {scale: 1.757, floor: 0.0, evidence: simulation}
                      femoral_offset: {scale: 2.29, floor: 0.0, evidence: simulation}
                      acetabular_offset: {scale: 1.908, floor: 0.0, evidence: simulation}
                      femoral_head_diameter: {scale: 1.024, floor: 0.0, evidence: simulation}
                      proximal_displacement: {scale: 1.135, floor: 0.0, evidence: simulation}
                      leg_length_difference: {scale: 1.326, floor: 0.0, evidence: simulation}
                      pelvic_obliquity: {scale: 1.182, floor: 0.0, evidence: simulation}
                      pelvic_height: {scale: 1.458, floor: 0.0, evidence: simulation}
                    upright:
                    - [1, 0]
                    - [0, 1]
                    inverted: false
                    side_source: dicom
                    sides_renamed: false
                  timing_ms: {decode: 13.7, inference: 265.3, measure: 11.4, overlay: 36.5}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
        description: The file under any content type, or in `multipart/related; type="application/dicom"`.
  /v1/auto/report:
    post:
      summary: Every result with a reader's keypoints in place of the model's
      operationId: auto-report
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      responses:
        '200':
          description: 'As `Accept` asks: JSON, three DICOM objects, report text or FHIR.'
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Results'}
              example:
                results:
                - analysis: pelvis-xray
                  keypoints:
                  - {name: teardrop, side: right, x: 194.24, y: 334.79, confidence: 0.994, source: model}
                  - {name: sourcil_lateral, side: right, x: 102.58, y: 269.14, confidence: 0.993, source: model}
                  - {name: sourcil_medial, side: right, x: 160.39, y: 260.02, confidence: 0.779, source: model}
                  - {name: femoral_head_centre, side: right, x: 137.25, y: 305.63, confidence: 0.997,
                    source: model}
                  - {name: head_neck_junction, side: right, x: 135.33, y: 351.1, confidence: 0.995, source: model}
                  - {name: femoral_head_medial, side: right, x: 180.26, y: 304.14, confidence: 0.993,
                    source: model}
                  - {name: femoral_head_superior, side: right, x: 134.5, y: 262.98, confidence: 0.994,
                    source: model}
                  - {name: femoral_head_lateral, side: right, x: 93.61, y: 308.84, confidence: 0.984,
                    source: model}
                  - {name: femoral_neck_centre, side: right, x: 106.91, y: 338.76, confidence: 0.99, source: model}
                  - {name: lesser_trochanter, side: right, x: 134.73, y: 415.83, confidence: 0.994, source: model}
                  - {name: shaft_proximal, side: right, x: 80.74, y: 384.46, confidence: 0.989, source: model}
                  - {name: shaft_distal, side: right, x: 86.17, y: 545.95, confidence: 0.992, source: model}
                  - {name: ischial_tuberosity, side: right, x: 217.35, y: 431.94, confidence: 0.99, source: model}
                  - {name: iliac_crest, side: right, x: 158.47, y: 50.42, confidence: 0.85, source: model}
                  - {name: teardrop, side: left, x: 399.57, y: 334.93, confidence: 0.991, source: model}
                  - {name: sourcil_lateral, side: left, x: 490.86, y: 246.47, confidence: 0.994, source: model}
                  - {name: sourcil_medial, side: left, x: 421.96, y: 272.07, confidence: 0.961, source: model}
                  - {name: femoral_head_centre, side: left, x: 544.21, y: 193.02, confidence: 0.994, source: model}
                  - {name: head_neck_junction, side: left, x: 553.84, y: 231.85, confidence: 0.991, source: model}
                  - {name: femoral_head_medial, side: left, x: 505.17, y: 191.47, confidence: 0.986, source: model}
                  - {name: femoral_head_superior, side: left, x: 544.61, y: 154.84, confidence: 0.977,
                    source: model}
                  - {name: femoral_head_lateral, side: left, x: 582.78, y: 193.85, confidence: 0.986,
                    source: model}
                  - {name: femoral_neck_centre, side: left, x: 576.54, y: 217.55, confidence: 0.985, source: model}
                  - {name: lesser_trochanter, side: left, x: 571.74, y: 279.82, confidence: 0.986, source: model}
                  - {name: shaft_proximal, side: left, x: 615.14, y: 271.64, confidence: 0.989, source: model}
                  - {name: shaft_distal, side: left, x: 599.78, y: 433.16, confidence: 0.991, source: model}
                  - {name: ischial_tuberosity, side: left, x: 395.63, y: 431.33, confidence: 0.984, source: model}
                  - {name: iliac_crest, side: left, x: 487.09, y: 52.84, confidence: 0.898, source: model}
                  contours: []
                  flags: []
                  angles:
                  - name: centre_edge
                    side: right
                    value: 43.6
                    unit: deg
                    interval: [41.5, 45.7]
                    label: normal
                    mark: borderline
                    note: overcoverage
                    corrected: false
                  - name: tonnis
                    side: right
                    value: -9.0
                    unit: deg
                    interval: [-11.6, -6.4]
                    label: normal
                    corrected: false
                  - name: sharp
                    side: right
                    value: 35.6
                    unit: deg
                    interval: [34.0, 37.1]
                    label: normal
                    corrected: false
                  - {name: cup_inclination, side: right, unit: deg, reason: not_replaced, corrected: false}
                  - {name: cup_anteversion, side: right, unit: deg, reason: not_replaced, corrected: false}
                  - name: neck_shaft
                    side: right
                    value: 135.6
                    unit: deg
                    interval: [132.4, 138.7]
                    corrected: false
                  - name: centre_edge
                    side: left
                    value: -135.1
                    unit: deg
                    interval: [-137.1, -133.1]
                    label: dysplastic
                    mark: abnormal
                    corrected: false
                  - name: tonnis
                    side: left
                    value: 20.4
                    unit: deg
                    interval: [18.2, 22.7]
                    label: dysplastic
                    mark: abnormal
                    corrected: false
                  - name: sharp
                    side: left
                    value: 44.1
                    unit: deg
                    interval: [42.2, 46.1]
                    label: borderline
                    mark: borderline
                    corrected: false
                  - {name: cup_inclination, side: left, unit: deg, reason: not_replaced, corrected: false}
                  - {name: cup_anteversion, side: left, unit: deg, reason: not_replaced, corrected: false}
                  - name: neck_shaft
                    side: left
                    value: 121.8
                    unit: deg
                    interval: [116.2, 127.3]
                    corrected: false
                  - name: pelvic_obliquity
                    value: 0.0
                    unit: deg
                    interval: [-0.7, 0.6]
                    corrected: false
                  distances:
                  - name: femoral_offset
                    side: right
                    value: 29.6
                    unit: mm
                    interval: [26.3, 32.8]
                    corrected: false
                  - name: acetabular_offset
                    side: right
                    value: 28.5
                    unit: mm
                    interval: [27.3, 29.7]
                    corrected: false
                  - name: femoral_head_diameter
                    side: right
                    value: 43.4
                    unit: mm
                    interval: [42.6, 44.2]
                    corrected: false
                  - name: proximal_displacement
                    side: right
                    value: 0.0
                    unit: mm
                    interval: [0.0, 0.0]
                    corrected: false
                  - name: femoral_offset
                    side: left
                    value: 39.0
                    unit: mm
                    interval: [35.5, 42.5]
                    corrected: false
                  - name: acetabular_offset
                    side: left
                    value: 72.3
                    unit: mm
                    interval: [70.1, 74.4]
                    corrected: false
                  - name: femoral_head_diameter
                    side: left
                    value: 38.8
                    unit: mm
                    interval: [37.5, 40.2]
                    corrected: false
                  - name: proximal_displacement
                    side: left
                    value: 51.6
                    unit: mm
                    interval: [49.9, 53.3]
                    corrected: false
                  - name: leg_length_difference
                    value: 68.2
                    unit: mm
                    interval: [64.9, 71.4]
                    corrected: false
                  - name: pelvic_height
                    value: 190.0
                    unit: mm
                    interval: [187.9, 192.1]
                    corrected: false
                  scores:
                  - name: ddh
                    side: right
                    value: 0
                    unit: '1'
                    interval: [0, 0]
                    label: absent
                    corrected: false
                  - name: crowe
                    side: right
                    value: 0.0
                    unit: '1'
                    interval: [0.0, 0.0]
                    corrected: false
                  - name: extrusion_index
                    side: right
                    value: 10.4
                    unit: '%'
                    interval: [8.5, 12.2]
                    corrected: false
                  - name: ddh
                    side: left
                    value: 6
                    unit: '1'
                    interval: [6, 6]
                    label: present
                    mark: abnormal
                    corrected: false
                  - name: crowe
                    side: left
                    value: 0.272
                    unit: '1'
                    interval: [0.262, 0.282]
                    label: IV
                    mark: abnormal
                    note: displaced
                    corrected: false
                  - name: extrusion_index
                    side: left
                    value: 100.0
                    unit: '%'
                    interval: [100.0, 100.0]
                    corrected: false
                  warnings:
                  - {code: overcoverage, message: 'Right hip: centre-edge of 40 degrees or more (overcoverage).',
                    side: right}
                  - {code: subluxation, message: 'Left hip: the head has risen out of its socket (Crowe
                      IV).', side: left}
                  notice: For research use. Not a medical device.
                  image:
                    sop_instance_uid: 1.2.826.0.1.3680043.8.498.11096367370376708983769489998493864093
                    study_instance_uid: 1.2.826.0.1.3680043.8.498.94317914137143458181684409029936061717
                    series_instance_uid: 1.2.826.0.1.3680043.8.498.32181747905967001603071011401706927601
                    sha256: 669b1d6d956c61db441d7dea64b711cb390e63d84f99abf417d2be7acde6d076
                    rows: 614
                    columns: 680
                    frame: 0
                    spacing_mm: [0.5, 0.5]
                    pixel_aspect: 1.0
                    calibration: magnification-corrected
                    side_source: dicom
                    sides_swapped: false
                    view: ap
                  overlay:
                    media_type: image/jpeg
                    width: 1242
                    height: 1280
                    matrix:
                    - [1.223355, 0.0, 0.171109]
                    - [0.0, 1.223355, 99.041811]
                    data: /9j/4AAQSkZJRgABAQAAAQAB
                  withheld: []
                  withheld_contours: []
                  model: {name: pelvis-xray, version: '5', sha256: 22731374bc4c1dbd00c37c5728788b5642581deb3c68d1ccf771154a3815813b,
                    evidence: simulation}
                  models:
                  - {name: pelvis-xray, version: '5', sha256: 22731374bc4c1dbd00c37c5728788b5642581deb3c68d1ccf771154a3815813b,
                    evidence: simulation}
                  - {name: survey, version: '2', sha256: a067c9e15eb5015c0b8d7cc6ef2c80a484af6f13e11e574f7250e8b051debc71,
                    evidence: simulation}
                  - {name: pelvis-tilt, version: '3', sha256: 979007070841384c31ad51c0f37cf99a68840f7e1dbc9d51c33604b7a6ac86cc,
                    evidence: simulation}
                  options: {}
                  predicted:
                    keypoints:
                    - {name: teardrop, side: right, x: 194.24, y: 334.79, confidence: 0.994, source: model}
                    - {name: sourcil_lateral, side: right, x: 102.58, y: 269.14, confidence: 0.993, source: model}
                    - {name: sourcil_medial, side: right, x: 160.39, y: 260.02, confidence: 0.779, source: model}
                    - {name: femoral_head_centre, side: right, x: 137.25, y: 305.63, confidence: 0.997,
                      source: model}
                    - {name: head_neck_junction, side: right, x: 135.33, y: 351.1, confidence: 0.995,
                      source: model}
                    - {name: femoral_head_medial, side: right, x: 180.26, y: 304.14, confidence: 0.993,
                      source: model}
                    - {name: femoral_head_superior, side: right, x: 134.5, y: 262.98, confidence: 0.994,
                      source: model}
                    - {name: femoral_head_lateral, side: right, x: 93.61, y: 308.84, confidence: 0.984,
                      source: model}
                    - {name: femoral_neck_centre, side: right, x: 106.91, y: 338.76, confidence: 0.99,
                      source: model}
                    - {name: lesser_trochanter, side: right, x: 134.73, y: 415.83, confidence: 0.994,
                      source: model}
                    - {name: shaft_proximal, side: right, x: 80.74, y: 384.46, confidence: 0.989, source: model}
                    - {name: shaft_distal, side: right, x: 86.17, y: 545.95, confidence: 0.992, source: model}
                    - {name: ischial_tuberosity, side: right, x: 217.35, y: 431.94, confidence: 0.99,
                      source: model}
                    - {name: iliac_crest, side: right, x: 158.47, y: 50.42, confidence: 0.85, source: model}
                    - {name: teardrop, side: left, x: 399.57, y: 334.93, confidence: 0.991, source: model}
                    - {name: sourcil_lateral, side: left, x: 490.86, y: 246.47, confidence: 0.994, source: model}
                    - {name: sourcil_medial, side: left, x: 421.96, y: 272.07, confidence: 0.961, source: model}
                    - {name: femoral_head_centre, side: left, x: 544.21, y: 193.02, confidence: 0.994,
                      source: model}
                    - {name: head_neck_junction, side: left, x: 553.84, y: 231.85, confidence: 0.991,
                      source: model}
                    - {name: femoral_head_medial, side: left, x: 505.17, y: 191.47, confidence: 0.986,
                      source: model}
                    - {name: femoral_head_superior, side: left, x: 544.61, y: 154.84, confidence: 0.977,
                      source: model}
                    - {name: femoral_head_lateral, side: left, x: 582.78, y: 193.85, confidence: 0.986,
                      source: model}
                    - {name: femoral_neck_centre, side: left, x: 576.54, y: 217.55, confidence: 0.985,
                      source: model}
                    - {name: lesser_trochanter, side: left, x: 571.74, y: 279.82, confidence: 0.986, source: model}
                    - {name: shaft_proximal, side: left, x: 615.14, y: 271.64, confidence: 0.989, source: model}
                    - {name: shaft_distal, side: left, x: 599.78, y: 433.16, confidence: 0.991, source: model}
                    - {name: ischial_tuberosity, side: left, x: 395.63, y: 431.33, confidence: 0.984,
                      source: model}
                    - {name: iliac_crest, side: left, x: 487.09, y: 52.84, confidence: 0.898, source: model}
                    contours: []
                    withheld: []
                    withheld_contours: []
                    flags: []
                    warnings: []
                    errors:
                    - {name: teardrop, side: right, error: 1.0211360454559326}
                    - {name: sourcil_lateral, side: right, error: 0.7599461078643799}
                    - {name: sourcil_medial, side: right, error: 1.9279431055512646}
                    - {name: femoral_head_centre, side: right, error: 0.6126883625984192}
                    - {name: head_neck_junction, side: right, error: 0.7592675685882568}
                    - {name: femoral_head_medial, side: right, error: 1.0664013624191284}
                    - {name: femoral_head_superior, side: right, error: 1.1132322549819946}
                    - {name: femoral_head_lateral, side: right, error: 1.2256503105163574}
                    - {name: femoral_neck_centre, side: right, error: 1.126619577407837}
                    - {name: lesser_trochanter, side: right, error: 1.5271570682525635}
                    - {name: shaft_proximal, side: right, error: 1.852241039276123}
                    - {name: shaft_distal, side: right, error: 0.875164270401001}
                    - {name: ischial_tuberosity, side: right, error: 1.9705299139022827}
                    - {name: iliac_crest, side: right, error: 4.37180757522583}
                    - {name: teardrop, side: left, error: 1.5729466676712036}
                    - {name: sourcil_lateral, side: left, error: 0.9643411040306091}
                    - {name: sourcil_medial, side: left, error: 2.010408401489258}
                    - {name: femoral_head_centre, side: left, error: 0.993220329284668}
                    - {name: head_neck_junction, side: left, error: 1.0435523986816406}
                    - {name: femoral_head_medial, side: left, error: 1.7927353382110596}
                    - {name: femoral_head_superior, side: left, error: 1.6767573356628418}
                    - {name: femoral_head_lateral, side: left, error: 1.9070276021957397}
                    - {name: femoral_neck_centre, side: left, error: 1.9364489316940308}
                    - {name: lesser_trochanter, side: left, error: 2.3949623107910156}
                    - {name: shaft_proximal, side: left, error: 1.972996711730957}
                    - {name: shaft_distal, side: left, error: 0.9212784171104431}
                    - {name: ischial_tuberosity, side: left, error: 2.0573043823242188}
                    - {name: iliac_crest, side: left, error: 2.6102514266967773}
                    estimates:
                    - {name: tilt, value: -3.70755934715271, half_width: 4.61982908794845}
                    - {name: rotation, value: -5.205420255661011, half_width: 3.1421783118065876}
                    calibration:
                      centre_edge: {scale: 1.704, floor: 0.0, evidence: simulation}
                      tonnis: {scale: 1.241, floor: 0.0, evidence: simulation}
                      sharp: {scale: 1.614, floor: 0.0, evidence: simulation}
                      crowe: {scale: 1.219, floor: 0.0, evidence: simulation}
                      extrusion_index: {scale: 1.182, floor: 0.0, evidence: simulation}
                      cup_inclination: {scale: 0.969, floor: 0.0, evidence: simulation}
                      cup_anteversion: {scale: 1.004, floor: 0.0, evidence: simulation}
                      neck_shaft: {scale: 1.757, floor: 0.0, evidence: simulation}
                      femoral_offset: {scale: 2.29, floor: 0.0, evidence: simulation}
                      acetabular_offset: {scale: 1.908, floor: 0.0, evidence: simulation}
                      femoral_head_diameter: {scale: 1.024, floor: 0.0, evidence: simulation}
                      proximal_displacement: {scale: 1.135, floor: 0.0, evidence: simulation}
                      leg_length_difference: {scale: 1.326, floor: 0.0, evidence: simulation}
                      pelvic_obliquity: {scale: 1.182, floor: 0.0, evidence: simulation}
                      pelvic_height: {scale: 1.458, floor: 0.0, evidence: simulation}
                    upright:
                    - [1, 0]
                    - [0, 1]
                    inverted: false
                    side_source: dicom
                    sides_renamed: false
                  timing_ms: {decode: 13.7, inference: 265.3, measure: 11.4, overlay: 36.5}
            multipart/related; type="application/dicom":
              schema: {type: string, format: binary}
            application/fhir+json:
              schema: {type: object}
            text/plain:
              schema: {type: string}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/pelvis-xray/measure:
    post:
      summary: The geometry of pelvis-xray again, from corrected keypoints
      operationId: pelvis-xray-measure
      parameters:
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, default: false, title: Drawing}
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Findings'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Marks'}
            example:
              keypoints:
              - {name: teardrop, side: right, x: 194.24, y: 334.79, confidence: 0.994, source: model}
              - {name: sourcil_lateral, side: right, x: 102.58, y: 269.14, confidence: 0.993, source: model}
              - {name: sourcil_medial, side: right, x: 160.39, y: 260.02, confidence: 0.779, source: model}
              - {name: femoral_head_centre, side: right, x: 137.25, y: 305.63, confidence: 0.997, source: model}
              - {name: head_neck_junction, side: right, x: 135.33, y: 351.1, confidence: 0.995, source: model}
              - {name: femoral_head_medial, side: right, x: 180.26, y: 304.14, confidence: 0.993, source: model}
              - {name: femoral_head_superior, side: right, x: 134.5, y: 262.98, confidence: 0.994, source: model}
              - {name: femoral_head_lateral, side: right, x: 93.61, y: 308.84, confidence: 0.984, source: model}
              - {name: femoral_neck_centre, side: right, x: 106.91, y: 338.76, confidence: 0.99, source: model}
              - {name: lesser_trochanter, side: right, x: 134.73, y: 415.83, confidence: 0.994, source: model}
              - {name: shaft_proximal, side: right, x: 80.74, y: 384.46, confidence: 0.989, source: model}
              - {name: shaft_distal, side: right, x: 86.17, y: 545.95, confidence: 0.992, source: model}
              - {name: ischial_tuberosity, side: right, x: 217.35, y: 431.94, confidence: 0.99, source: model}
              - {name: iliac_crest, side: right, x: 158.47, y: 50.42, confidence: 0.85, source: model}
              - {name: teardrop, side: left, x: 399.57, y: 334.93, confidence: 0.991, source: model}
              - {name: sourcil_lateral, side: left, x: 490.86, y: 246.47, confidence: 0.994, source: model}
              - {name: sourcil_medial, side: left, x: 421.96, y: 272.07, confidence: 0.961, source: model}
              - {name: femoral_head_centre, side: left, x: 544.21, y: 193.02, confidence: 0.994, source: model}
              - {name: head_neck_junction, side: left, x: 553.84, y: 231.85, confidence: 0.991, source: model}
              - {name: femoral_head_medial, side: left, x: 505.17, y: 191.47, confidence: 0.986, source: model}
              - {name: femoral_head_superior, side: left, x: 544.61, y: 154.84, confidence: 0.977, source: model}
              - {name: femoral_head_lateral, side: left, x: 582.78, y: 193.85, confidence: 0.986, source: model}
              - {name: femoral_neck_centre, side: left, x: 576.54, y: 217.55, confidence: 0.985, source: model}
              - {name: lesser_trochanter, side: left, x: 571.74, y: 279.82, confidence: 0.986, source: model}
              - {name: shaft_proximal, side: left, x: 615.14, y: 271.64, confidence: 0.989, source: model}
              - {name: shaft_distal, side: left, x: 599.78, y: 433.16, confidence: 0.991, source: model}
              - {name: ischial_tuberosity, side: left, x: 395.63, y: 431.33, confidence: 0.984, source: model}
              - {name: iliac_crest, side: left, x: 487.09, y: 52.84, confidence: 0.898, source: model}
              contours: []
              flags: []
              spacing_mm: [0.5, 0.5]
  /v1/child-pelvis/measure:
    post:
      summary: The geometry of child-pelvis again, from corrected keypoints
      operationId: child-pelvis-measure
      parameters:
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, default: false, title: Drawing}
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Findings'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Marks'}
            example:
              keypoints:
              - {name: triradiate, side: right, x: 199.42, y: 199.49, confidence: 0.787, source: model}
              - {name: acetabulum_lateral, side: right, x: 145.16, y: 177.21, confidence: 0.842, source: model}
              - {name: metaphysis_medial, side: right, x: 185.34, y: 234.85, confidence: 0.946, source: model}
              - {name: metaphysis_lateral, side: right, x: 129.41, y: 244.86, confidence: 0.943, source: model}
              - {name: h_point, side: right, x: 157.37, y: 239.86, confidence: 0.946, source: model}
              - {name: epiphysis_medial, side: right, x: 170.29, y: 218.1, confidence: 0.973, source: model}
              - {name: epiphysis_lateral, side: right, x: 145.01, y: 220.49, confidence: 0.953, source: model}
              - {name: triradiate, side: left, x: 419.77, y: 206.59, confidence: 0.857, source: model}
              - {name: acetabulum_lateral, side: left, x: 462.32, y: 172.97, confidence: 0.65, source: model}
              - {name: metaphysis_medial, side: left, x: 486.67, y: 235.61, confidence: 0.973, source: model}
              - {name: metaphysis_lateral, side: left, x: 540.65, y: 233.38, confidence: 0.972, source: model}
              - {name: h_point, side: left, x: 513.66, y: 234.5, confidence: 0.973, source: model}
              - {name: epiphysis_medial, side: left, x: 497.57, y: 219.37, confidence: 0.967, source: model}
              - {name: epiphysis_lateral, side: left, x: 524.13, y: 216.09, confidence: 0.924, source: model}
              contours: []
              flags:
              - {name: head_not_round, side: right}
              - {name: head_not_round, side: left}
              spacing_mm: [0.2336, 0.2336]
  /v1/hip-ultrasound/measure:
    post:
      summary: The geometry of hip-ultrasound again, from corrected keypoints
      operationId: hip-ultrasound-measure
      parameters:
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, default: false, title: Drawing}
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Findings'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Marks'}
            example:
              keypoints:
              - {name: baseline_cranial, side: left, x: 82.52, y: 221.47, confidence: 0.965, source: model}
              - {name: baseline_caudal, side: left, x: 169.71, y: 216.67, confidence: 0.986, source: model}
              - {name: roof_tangent, side: left, x: 202.45, y: 219.92, confidence: 0.99, source: model}
              - {name: ilium_lower_limb, side: left, x: 255.35, y: 291.48, confidence: 0.985, source: model}
              - {name: bony_rim, side: left, x: 208.61, y: 228.05, confidence: 0.99, source: model}
              - {name: labrum, side: left, x: 268.27, y: 130.59, confidence: 0.986, source: model}
              - {name: head_lateral, side: left, x: 355.84, y: 93.86, confidence: 0.996, source: model}
              - {name: head_medial, side: left, x: 367.95, y: 313.73, confidence: 0.994, source: model}
              contours:
              - name: ilium
                side: left
                points:
                - [260.78, 300.28]
                - [261.1, 294.07]
                - [253.67, 283.0]
                - [220.87, 246.56]
                - [216.71, 241.01]
                - [209.6, 223.72]
                - [203.71, 217.18]
                - [198.53, 214.24]
                - [184.42, 211.72]
                - [176.34, 213.08]
                - [165.68, 212.52]
                - [158.49, 213.92]
                - [145.13, 214.11]
                - [139.71, 215.61]
                - [125.46, 215.75]
                - [118.26, 217.15]
                - [60.33, 218.57]
                - [59.26, 238.99]
                - [78.84, 239.12]
                - [79.77, 238.28]
                - [103.83, 237.76]
                - [104.77, 236.92]
                - [114.53, 237.43]
                - [123.5, 236.12]
                - [148.4, 236.54]
                - [170.83, 233.26]
                - [184.14, 233.96]
                - [191.06, 237.88]
                - [199.47, 247.22]
                - [210.03, 266.47]
                - [237.79, 297.3]
                - [250.78, 304.21]
                - [257.93, 303.69]
                source: model
              - name: femoral_head
                side: left
                points:
                - [351.69, 94.09]
                - [335.48, 97.69]
                - [317.26, 105.64]
                - [303.48, 113.82]
                - [284.94, 127.98]
                - [282.09, 131.39]
                - [278.12, 139.19]
                - [272.42, 146.01]
                - [263.36, 166.01]
                - [263.18, 169.56]
                - [257.99, 183.53]
                - [257.48, 193.3]
                - [258.32, 194.23]
                - [256.13, 219.04]
                - [259.69, 236.14]
                - [265.91, 253.38]
                - [274.08, 267.16]
                - [284.18, 278.37]
                - [295.3, 286.96]
                - [332.45, 308.49]
                - [342.91, 312.6]
                - [357.96, 314.28]
                - [358.89, 313.44]
                - [365.1, 313.76]
                - [378.61, 310.91]
                - [382.16, 311.09]
                - [398.41, 306.61]
                - [424.95, 292.86]
                - [437.04, 282.82]
                - [456.61, 249.13]
                - [464.64, 231.75]
                - [466.84, 223.85]
                - [468.19, 198.11]
                - [464.54, 182.79]
                - [464.73, 179.23]
                - [460.24, 162.98]
                - [455.52, 151.16]
                - [441.45, 130.84]
                - [432.2, 120.56]
                - [420.98, 113.74]
                - [415.05, 108.09]
                - [403.79, 102.16]
                - [397.62, 100.95]
                - [394.16, 98.99]
                - [382.76, 95.72]
                source: model
              - name: labrum
                side: left
                points:
                - [283.11, 111.86]
                - [275.22, 109.66]
                - [260.46, 119.57]
                - [254.66, 128.17]
                - [249.95, 133.26]
                - [247.89, 138.5]
                - [247.52, 145.6]
                - [249.06, 150.13]
                - [251.59, 152.93]
                - [257.71, 155.03]
                - [262.15, 155.27]
                - [265.79, 153.68]
                - [274.2, 146.11]
                - [280.04, 136.62]
                - [280.22, 133.07]
                - [283.16, 127.88]
                - [284.8, 113.73]
                source: model
              flags: []
              spacing_mm: [0.07272727272727272, 0.07272727272727272]
  /v1/perthes/measure:
    post:
      summary: The geometry of perthes again, from corrected keypoints
      operationId: perthes-measure
      parameters:
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, default: false, title: Drawing}
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Findings'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Marks'}
            example:
              keypoints:
              - {name: physis_medial, side: right, x: 196.65, y: 257.36, confidence: 0.992, source: model}
              - {name: physis_lateral, side: right, x: 134.17, y: 247.01, confidence: 0.986, source: model}
              - {name: acetabulum_lateral, side: right, x: 140.6, y: 216.41, confidence: 0.575, source: model}
              - {name: triradiate, side: right, x: 209.54, y: 232.75, confidence: 0.929, source: model}
              - {name: physis_medial, side: left, x: 402.1, y: 262.54, confidence: 0.982, source: model}
              - {name: physis_lateral, side: left, x: 465.74, y: 258.62, confidence: 0.989, source: model}
              - {name: acetabulum_lateral, side: left, x: 462.29, y: 219.52, confidence: 0.766, source: model}
              - {name: triradiate, side: left, x: 393.14, y: 228.28, confidence: 0.859, source: model}
              contours:
              - name: proximal_femur
                side: right
                points:
                - [159.35, 378.67]
                - [157.91, 368.47]
                - [156.86, 359.37]
                - [156.14, 351.28]
                - [156.09, 340.3]
                - [156.66, 331.27]
                - [157.49, 321.05]
                - [158.23, 311.81]
                - [161.17, 302.22]
                - [166.05, 292.79]
                - [171.37, 285.17]
                - [176.0, 276.96]
                - [182.11, 269.93]
                - [190.17, 264.91]
                - [196.65, 257.36]
                - [197.0, 251.37]
                - [197.15, 246.92]
                - [195.85, 242.7]
                - [193.56, 238.73]
                - [190.75, 235.35]
                - [187.51, 232.58]
                - [184.04, 230.28]
                - [180.4, 228.35]
                - [176.65, 226.88]
                - [172.53, 225.67]
                - [168.03, 224.77]
                - [163.64, 224.5]
                - [159.4, 224.58]
                - [155.02, 224.86]
                - [150.77, 225.57]
                - [146.72, 226.75]
                - [142.88, 227.91]
                - [139.47, 229.76]
                - [136.76, 232.55]
                - [134.49, 235.8]
                - [133.31, 239.88]
                - [134.17, 247.01]
                - [128.35, 254.2]
                - [123.14, 258.38]
                - [117.03, 254.87]
                - [110.6, 255.24]
                - [104.57, 262.72]
                - [99.61, 270.33]
                - [95.89, 277.35]
                - [92.4, 284.21]
                - [89.71, 291.67]
                - [89.67, 299.66]
                - [92.0, 307.16]
                - [96.39, 313.99]
                - [101.5, 321.13]
                - [106.57, 329.52]
                - [109.39, 336.17]
                - [111.69, 343.75]
                - [113.79, 351.32]
                - [115.86, 360.32]
                - [117.54, 367.54]
                - [118.95, 374.39]
                - [120.66, 383.23]
                source: model
              - name: proximal_femur
                side: left
                points:
                - [456.84, 395.63]
                - [457.34, 387.77]
                - [457.87, 377.37]
                - [457.3, 365.71]
                - [456.18, 356.27]
                - [455.41, 343.85]
                - [455.51, 333.36]
                - [454.21, 322.38]
                - [450.5, 311.82]
                - [444.39, 301.17]
                - [437.39, 293.06]
                - [427.84, 282.9]
                - [419.77, 275.84]
                - [409.68, 270.73]
                - [402.1, 262.54]
                - [402.16, 253.95]
                - [401.81, 249.35]
                - [402.94, 244.75]
                - [405.04, 240.61]
                - [407.82, 236.91]
                - [411.33, 233.66]
                - [415.23, 230.89]
                - [419.18, 228.57]
                - [423.23, 226.72]
                - [427.3, 225.29]
                - [431.4, 224.53]
                - [435.85, 224.57]
                - [440.64, 225.22]
                - [445.58, 226.35]
                - [450.24, 228.23]
                - [454.18, 230.79]
                - [457.22, 234.02]
                - [459.63, 237.79]
                - [461.64, 241.99]
                - [463.42, 246.2]
                - [464.59, 250.53]
                - [465.74, 258.62]
                - [471.74, 266.06]
                - [477.72, 274.14]
                - [486.02, 280.91]
                - [494.4, 282.11]
                - [502.16, 278.4]
                - [510.34, 276.67]
                - [518.39, 281.19]
                - [524.04, 289.6]
                - [528.13, 297.56]
                - [531.85, 306.58]
                - [533.63, 315.79]
                - [532.37, 325.6]
                - [528.93, 332.04]
                - [521.83, 341.81]
                - [515.85, 351.27]
                - [512.6, 358.79]
                - [509.63, 366.97]
                - [506.85, 377.12]
                - [504.95, 386.07]
                - [503.59, 393.74]
                - [502.25, 401.22]
                source: model
              flags:
              - {name: score_high, side: right}
              - {name: score_low, side: left}
              - {name: suspected, side: right}
              - {name: not_suspected, side: left}
              spacing_mm: [0.4, 0.4]
  /v1/pelvis-tilt/measure:
    post:
      summary: The geometry of pelvis-tilt again, from corrected keypoints
      operationId: pelvis-tilt-measure
      parameters:
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, default: false, title: Drawing}
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Findings'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Marks'}
            example:
              keypoints:
              - {name: teardrop, side: right, x: 197.39, y: 256.01, confidence: 0.98, source: model}
              - {name: acetabulum_lateral, side: right, x: 145.28, y: 204.19, confidence: 0.977, source: model}
              - {name: ischial_tuberosity, side: right, x: 213.08, y: 309.89, confidence: 0.986, source: model}
              - {name: iliac_crest, side: right, x: 165.66, y: 50.12, confidence: 0.948, source: model}
              - {name: iliac_wing, side: right, x: 83.12, y: 105.0, confidence: 0.966, source: model}
              - {name: pubis, side: right, x: 238.54, y: 261.46, confidence: 0.971, source: model}
              - {name: obturator_medial, side: right, x: 230.05, y: 282.82, confidence: 0.919, source: model}
              - {name: obturator_lateral, side: right, x: 205.53, y: 269.08, confidence: 0.964, source: model}
              - {name: teardrop, side: left, x: 323.86, y: 250.41, confidence: 0.98, source: model}
              - {name: acetabulum_lateral, side: left, x: 373.63, y: 192.23, confidence: 0.957, source: model}
              - {name: ischial_tuberosity, side: left, x: 330.26, y: 306.1, confidence: 0.952, source: model}
              - {name: iliac_crest, side: left, x: 360.44, y: 39.28, confidence: 0.973, source: model}
              - {name: iliac_wing, side: left, x: 424.33, y: 85.48, confidence: 0.978, source: model}
              - {name: pubis, side: left, x: 266.86, y: 262.55, confidence: 0.979, source: model}
              - {name: obturator_medial, side: left, x: 292.14, y: 275.37, confidence: 0.945, source: model}
              - {name: obturator_lateral, side: left, x: 326.85, y: 267.88, confidence: 0.953, source: model}
              contours: []
              flags: []
              spacing_mm: [0.2777, 0.2777]
  /v1/long-leg/measure:
    post:
      summary: The geometry of long-leg again, from corrected keypoints
      operationId: long-leg-measure
      parameters:
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, default: false, title: Drawing}
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Findings'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Marks'}
            example:
              keypoints:
              - {name: femoral_head_centre, side: right, x: 255.58, y: 155.24, confidence: 0.994, source: model}
              - {name: greater_trochanter, side: right, x: 169.09, y: 154.8, confidence: 0.98, source: model}
              - {name: femoral_condyle_lateral, side: right, x: 141.65, y: 1045.86, confidence: 0.99,
                source: model}
              - {name: femoral_condyle_medial, side: right, x: 242.56, y: 1049.91, confidence: 0.989,
                source: model}
              - {name: femoral_notch, side: right, x: 188.92, y: 1025.28, confidence: 0.994, source: model}
              - {name: tibial_plateau_lateral, side: right, x: 120.03, y: 1051.41, confidence: 0.966,
                source: model}
              - {name: tibial_plateau_medial, side: right, x: 260.24, y: 1057.54, confidence: 0.984, source: model}
              - {name: tibial_spine, side: right, x: 189.65, y: 1041.43, confidence: 0.991, source: model}
              - {name: plafond_lateral, side: right, x: 185.53, y: 1781.06, confidence: 0.936, source: model}
              - {name: plafond_medial, side: right, x: 237.84, y: 1779.55, confidence: 0.92, source: model}
              - {name: femoral_head_centre, side: left, x: 616.81, y: 161.47, confidence: 0.992, source: model}
              - {name: greater_trochanter, side: left, x: 711.15, y: 152.52, confidence: 0.987, source: model}
              - {name: femoral_condyle_lateral, side: left, x: 626.21, y: 1047.36, confidence: 0.985,
                source: model}
              - {name: femoral_condyle_medial, side: left, x: 537.25, y: 1052.75, confidence: 0.988, source: model}
              - {name: femoral_notch, side: left, x: 581.73, y: 1050.06, confidence: 0.986, source: model}
              - {name: tibial_plateau_lateral, side: left, x: 667.2, y: 1064.05, confidence: 0.977, source: model}
              - {name: tibial_plateau_medial, side: left, x: 502.47, y: 1072.96, confidence: 0.988, source: model}
              - {name: tibial_spine, side: left, x: 584.83, y: 1068.51, confidence: 0.982, source: model}
              - {name: plafond_lateral, side: left, x: 615.31, y: 1803.01, confidence: 0.972, source: model}
              - {name: plafond_medial, side: left, x: 555.21, y: 1804.5, confidence: 0.974, source: model}
              contours: []
              flags:
              - {name: knee_implant, side: left}
              spacing_mm: [0.5, 0.5]
  /v1/models:
    get:
      summary: Models
      description: The packs, their hashes and evidence, and the execution provider really in use.
      operationId: models
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ServedModels'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
      security:
      - key: []
      - {}
  /healthz:
    get:
      summary: Healthz
      description: The process answers.
      operationId: healthz
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                additionalProperties: {type: string}
                type: object
                title: Response Healthz Healthz Get
  /readyz:
    get:
      summary: Readyz
      description: 'The models are loaded and warm: nothing is answered before they are.'
      operationId: readyz
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                additionalProperties: {type: string}
                type: object
                title: Response Readyz Readyz Get
  /metrics:
    get:
      summary: Metrics
      description: Prometheus metrics, summed over the workers.
      operationId: metrics
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema: {type: string}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
      security:
      - key: []
      - {}
  /v1/pelvis-xray/send:
    post:
      summary: Store a reader's corrected result of pelvis-xray at the configured destinations
      operationId: pelvis-xray-send
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 200}
          - {type: 'null'}
          description: New for each send, and the same for its retry.
          title: Idempotency-Key
        description: New for each send, and the same for its retry.
      - name: replaces-report
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 64, pattern: '^[0-9]+(\.[0-9]+)*$'}
          - {type: 'null'}
          description: The `report_uid` of the last send of this image.
          title: Replaces-Report
        description: The `report_uid` of the last send of this image.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Sent'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '403':
          description: For example `other_site`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Forbidden, status: 403, code: other_site, detail: Only this service's own
                  page may send from a browser.}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
        '502':
          description: For example `store_refused`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Gateway, status: 502, code: store_refused, detail: The destination
                  takes none of the results.}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/child-pelvis/send:
    post:
      summary: Store a reader's corrected result of child-pelvis at the configured destinations
      operationId: child-pelvis-send
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 200}
          - {type: 'null'}
          description: New for each send, and the same for its retry.
          title: Idempotency-Key
        description: New for each send, and the same for its retry.
      - name: replaces-report
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 64, pattern: '^[0-9]+(\.[0-9]+)*$'}
          - {type: 'null'}
          description: The `report_uid` of the last send of this image.
          title: Replaces-Report
        description: The `report_uid` of the last send of this image.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Sent'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '403':
          description: For example `other_site`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Forbidden, status: 403, code: other_site, detail: Only this service's own
                  page may send from a browser.}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
        '502':
          description: For example `store_refused`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Gateway, status: 502, code: store_refused, detail: The destination
                  takes none of the results.}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/hip-ultrasound/send:
    post:
      summary: Store a reader's corrected result of hip-ultrasound at the configured destinations
      operationId: hip-ultrasound-send
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 200}
          - {type: 'null'}
          description: New for each send, and the same for its retry.
          title: Idempotency-Key
        description: New for each send, and the same for its retry.
      - name: replaces-report
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 64, pattern: '^[0-9]+(\.[0-9]+)*$'}
          - {type: 'null'}
          description: The `report_uid` of the last send of this image.
          title: Replaces-Report
        description: The `report_uid` of the last send of this image.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Sent'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '403':
          description: For example `other_site`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Forbidden, status: 403, code: other_site, detail: Only this service's own
                  page may send from a browser.}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
        '502':
          description: For example `store_refused`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Gateway, status: 502, code: store_refused, detail: The destination
                  takes none of the results.}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/perthes/send:
    post:
      summary: Store a reader's corrected result of perthes at the configured destinations
      operationId: perthes-send
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 200}
          - {type: 'null'}
          description: New for each send, and the same for its retry.
          title: Idempotency-Key
        description: New for each send, and the same for its retry.
      - name: replaces-report
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 64, pattern: '^[0-9]+(\.[0-9]+)*$'}
          - {type: 'null'}
          description: The `report_uid` of the last send of this image.
          title: Replaces-Report
        description: The `report_uid` of the last send of this image.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Sent'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '403':
          description: For example `other_site`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Forbidden, status: 403, code: other_site, detail: Only this service's own
                  page may send from a browser.}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
        '502':
          description: For example `store_refused`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Gateway, status: 502, code: store_refused, detail: The destination
                  takes none of the results.}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/pelvis-tilt/send:
    post:
      summary: Store a reader's corrected result of pelvis-tilt at the configured destinations
      operationId: pelvis-tilt-send
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 200}
          - {type: 'null'}
          description: New for each send, and the same for its retry.
          title: Idempotency-Key
        description: New for each send, and the same for its retry.
      - name: replaces-report
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 64, pattern: '^[0-9]+(\.[0-9]+)*$'}
          - {type: 'null'}
          description: The `report_uid` of the last send of this image.
          title: Replaces-Report
        description: The `report_uid` of the last send of this image.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Sent'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '403':
          description: For example `other_site`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Forbidden, status: 403, code: other_site, detail: Only this service's own
                  page may send from a browser.}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
        '502':
          description: For example `store_refused`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Gateway, status: 502, code: store_refused, detail: The destination
                  takes none of the results.}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/long-leg/send:
    post:
      summary: Store a reader's corrected result of long-leg at the configured destinations
      operationId: long-leg-send
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 200}
          - {type: 'null'}
          description: New for each send, and the same for its retry.
          title: Idempotency-Key
        description: New for each send, and the same for its retry.
      - name: replaces-report
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 64, pattern: '^[0-9]+(\.[0-9]+)*$'}
          - {type: 'null'}
          description: The `report_uid` of the last send of this image.
          title: Replaces-Report
        description: The `report_uid` of the last send of this image.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Sent'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '403':
          description: For example `other_site`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Forbidden, status: 403, code: other_site, detail: Only this service's own
                  page may send from a browser.}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
        '502':
          description: For example `store_refused`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Gateway, status: 502, code: store_refused, detail: The destination
                  takes none of the results.}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /v1/auto/send:
    post:
      summary: Store a reader's corrected results of an image at the configured destinations
      operationId: auto-send
      parameters:
      - name: overlay
        in: query
        required: false
        schema:
          enum: [jpeg, png, none]
          type: string
          default: jpeg
          title: Overlay
      - name: overlay_size
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 4096, minimum: 256}
          - {type: 'null'}
          description: Long side, in pixels.
          title: Overlay Size
        description: Long side, in pixels.
      - name: drawing
        in: query
        required: false
        schema: {type: boolean, description: 'Return the lines as data, and the overlay as the bare upright
            image.', default: false, title: Drawing}
        description: Return the lines as data, and the overlay as the bare upright image.
      - name: pixel_spacing_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: string, pattern: '^(\d{1,2}(\.\d{1,20})?|\.\d{1,20})(, ?(\d{1,2}(\.\d{1,20})?|\.\d{1,20}))?$'}
          - {type: 'null'}
          description: One value, or `row,column`.
          title: Pixel Spacing Mm
        description: One value, or `row,column`.
      - name: pixel_aspect
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 10, minimum: 0.1}
          - {type: 'null'}
          description: A pixel's height over its width, where no scale is known.
          title: Pixel Aspect
        description: A pixel's height over its width, where no scale is known.
      - name: ball_diameter_mm
        in: query
        required: false
        schema:
          anyOf:
          - {type: number, maximum: 100, minimum: 5}
          - {type: 'null'}
          description: The true diameter of a calibration ball on the image.
          title: Ball Diameter Mm
        description: The true diameter of a calibration ball on the image.
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          description: Names a single limb; ignored if both are shown.
          title: Side
        description: Names a single limb; ignored if both are shown.
      - name: swap_sides
        in: query
        required: false
        schema: {type: boolean, description: 'On an image of both sides, exchange their names.', default: false,
          title: Swap Sides}
        description: On an image of both sides, exchange their names.
      - name: frame
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, minimum: 0}
          - {type: 'null'}
          title: Frame
      - name: pane
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 2, minimum: 1}
          - {type: 'null'}
          description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
          title: Pane
        description: 'Which pane of a split ultrasound screen: 1 is the left or upper one.'
      - name: age_days
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 50000, minimum: 0}
          - {type: 'null'}
          title: Age Days
      - name: age_months
        in: query
        required: false
        schema:
          anyOf:
          - {type: integer, maximum: 1600, minimum: 0}
          - {type: 'null'}
          title: Age Months
      - name: sex
        in: query
        required: false
        schema:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          description: Replaces PatientSex.
          title: Sex
        description: Replaces PatientSex.
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 200}
          - {type: 'null'}
          description: New for each send, and the same for its retry.
          title: Idempotency-Key
        description: New for each send, and the same for its retry.
      - name: replaces-report
        in: header
        required: false
        schema:
          anyOf:
          - {type: string, maxLength: 64, pattern: '^[0-9]+(\.[0-9]+)*$'}
          - {type: 'null'}
          description: The `report_uid` of the last send of this image.
          title: Replaces-Report
        description: The `report_uid` of the last send of this image.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Sent'}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '403':
          description: For example `other_site`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Forbidden, status: 403, code: other_site, detail: Only this service's own
                  page may send from a browser.}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
        '422':
          description: For example `wrong_anatomy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unprocessable Content, status: 422, code: wrong_anatomy, detail: 'No pelvis,
                  child''s hip, whole leg or infant hip can be made out.'}
        '502':
          description: For example `store_refused`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Gateway, status: 502, code: store_refused, detail: The destination
                  takes none of the results.}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, marks]
              properties:
                file: {type: string, format: binary}
                marks: {$ref: '#/components/schemas/Corrections'}
            encoding:
              marks: {contentType: application/json}
  /dicom-web/studies:
    post:
      summary: 'STOW-RS: analyse the instances and store the results at the configured destination'
      operationId: dicom-web-studies
      requestBody:
        description: The file under any content type, or in `multipart/related; type="application/dicom"`.
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
        required: true
      responses:
        '200':
          description: Every instance was measured, and its results are stored.
          content:
            application/dicom+json:
              schema: {type: object}
        '202':
          description: Some instances have a warning or failed. Send again those that failed with A700.
          content:
            application/dicom+json:
              schema: {type: object}
        '409':
          description: Every instance failed. Sending them again would change nothing.
          content:
            application/dicom+json:
              schema: {type: object}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '403':
          description: For example `other_site`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Forbidden, status: 403, code: other_site, detail: Only this service's own
                  page may send from a browser.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
      security:
      - key: []
      - {}
  /dicom-web/studies/{study}:
    post:
      summary: 'STOW-RS: analyse the instances and store the results at the configured destination'
      description: An instance of any other study fails.
      operationId: dicom-web-studies-{study}
      parameters:
      - name: study
        in: path
        required: true
        schema: {type: string, title: Study}
      responses:
        '200':
          description: Every instance was measured, and its results are stored.
          content:
            application/dicom+json:
              schema: {type: object}
        '202':
          description: Some instances have a warning or failed. Send again those that failed with A700.
          content:
            application/dicom+json:
              schema: {type: object}
        '409':
          description: Every instance failed. Sending them again would change nothing.
          content:
            application/dicom+json:
              schema: {type: object}
        '400':
          description: For example `not_an_image`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Bad Request, status: 400, code: not_an_image, detail: 'The file is not
                  DICOM, PNG, JPEG or WebP.'}
        '401':
          description: For example `no_key`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unauthorized, status: 401, code: no_key, detail: 'Send an API key as `Authorization:
                  Bearer KEY`.'}
        '408':
          description: For example `client_too_slow`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Request Timeout, status: 408, code: client_too_slow, detail: No part of
                  the body arrived for 10 s.}
        '413':
          description: For example `too_many_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Content Too Large, status: 413, code: too_many_pixels, detail: 60000 x
                  60000 pixels is over 100 megapixels.}
        '503':
          description: For example `busy`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Service Unavailable, status: 503, code: busy, detail: The queue is full.
                  Try again shortly.}
        '504':
          description: For example `deadline`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Gateway Timeout, status: 504, code: deadline, detail: The request was not
                  answered within 60 s.}
        '403':
          description: For example `other_site`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Forbidden, status: 403, code: other_site, detail: Only this service's own
                  page may send from a browser.}
        '406':
          description: For example `not_acceptable`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Not Acceptable, status: 406, code: not_acceptable, detail: 'This endpoint
                  gives application/json, text/plain.'}
        '415':
          description: For example `no_pixels`.
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
              example: {title: Unsupported Media Type, status: 415, code: no_pixels, detail: This DICOM
                  object (Comprehensive SR Storage) holds no image.}
      security:
      - key: []
      - {}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
        description: The file under any content type, or in `multipart/related; type="application/dicom"`.
components:
  schemas:
    Age:
      properties:
        days:
          prefixItems:
          - {type: integer}
          - {type: integer}
          type: array
          maxItems: 2
          minItems: 2
          title: Days
          description: The minimum and maximum that the source allows.
        source:
          type: string
          enum: [caller, birth_date, patient_age]
          title: Source
      type: object
      required: [days, source]
      title: Age
    Ball:
      properties:
        x: {type: number, maximum: 1000000.0, minimum: -1000000.0, title: X}
        y: {type: number, maximum: 1000000.0, minimum: -1000000.0, title: Y}
        diameter: {type: number, maximum: 1000000.0, minimum: 1.0, title: Diameter}
      type: object
      required: [x, y, diameter]
      title: Ball
      description: A calibration ball. `diameter` is in columns.
    Caution:
      properties:
        code: {type: string, title: Code}
        message: {type: string, title: Message}
        side:
          anyOf:
          - type: string
            enum: [right, left]
          - {type: 'null'}
          title: Side
      type: object
      required: [code, message]
      title: Caution
    Contour:
      properties:
        name: {type: string, maxLength: 64, title: Name}
        side:
          anyOf:
          - type: string
            enum: [right, left]
          - {type: 'null'}
          title: Side
        points:
          items:
            prefixItems:
            - {type: number, maximum: 1000000.0, minimum: -1000000.0}
            - {type: number, maximum: 1000000.0, minimum: -1000000.0}
            type: array
            maxItems: 2
            minItems: 2
          type: array
          maxItems: 2000
          title: Points
        source:
          type: string
          enum: [model, reader, confirmed]
          title: Source
          default: model
      type: object
      required: [name, side, points]
      title: Contour
    Corrections:
      description: 'What a reader placed on an image: keypoints, a whole result or, for `auto`, all of
        them.'
      properties:
        keypoints:
          default: []
          items: {$ref: '#/components/schemas/Keypoint'}
          maxItems: 500
          title: Keypoints
          type: array
        contours:
          default: []
          items: {$ref: '#/components/schemas/Contour'}
          maxItems: 20
          title: Contours
          type: array
        last_moved:
          anyOf:
          - {$ref: '#/components/schemas/LastMoved'}
          - {type: 'null'}
          default: null
        reader:
          anyOf:
          - {maxLength: 64, pattern: '^[^\x00-\x1f\x7f]*$', type: string}
          - {type: 'null'}
          default: null
          title: Reader
        confirm: {default: false, description: Accepts the model's keypoints that are not replaced., title: Confirm,
          type: boolean}
        film_sha256:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
          description: They are refused on any other file.
          title: Film Sha256
        analysis:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
          title: Analysis
        image:
          anyOf:
          - {$ref: '#/components/schemas/Image'}
          - {type: 'null'}
          default: null
        options:
          additionalProperties:
            anyOf:
            - {type: boolean}
            - {type: integer}
            - {type: number}
            - {type: string}
          default: {}
          title: Options
          type: object
        predicted:
          anyOf:
          - {$ref: '#/components/schemas/Predicted'}
          - {type: 'null'}
          default: null
        ball:
          anyOf:
          - {$ref: '#/components/schemas/Ball'}
          - {type: 'null'}
          default: null
        model:
          anyOf:
          - {$ref: '#/components/schemas/Model'}
          - {type: 'null'}
          default: null
        models:
          default: []
          items: {$ref: '#/components/schemas/Model'}
          maxItems: 20
          title: Models
          type: array
        flags:
          default: []
          items: {$ref: '#/components/schemas/Flag'}
          maxItems: 100
          title: Flags
          type: array
        warnings:
          default: []
          items: {$ref: '#/components/schemas/Caution'}
          maxItems: 100
          title: Warnings
          type: array
        withheld:
          default: []
          items: {$ref: '#/components/schemas/Keypoint'}
          maxItems: 500
          title: Withheld
          type: array
        withheld_contours:
          default: []
          items: {$ref: '#/components/schemas/Contour'}
          maxItems: 20
          title: Withheld Contours
          type: array
        angles:
          default: []
          items: {$ref: '#/components/schemas/Measurement'}
          maxItems: 200
          title: Angles
          type: array
        scores:
          default: []
          items: {$ref: '#/components/schemas/Measurement'}
          maxItems: 200
          title: Scores
          type: array
        overlay:
          anyOf:
          - {$ref: '#/components/schemas/OverlayTransform'}
          - {type: 'null'}
          default: null
        results:
          default: []
          description: For `auto`.
          items: {$ref: '#/components/schemas/ResultMarks'}
          maxItems: 16
          title: Results
          type: array
      title: Corrections
      type: object
    Flag:
      properties:
        name: {type: string, maxLength: 64, title: Name}
        side:
          anyOf:
          - type: string
            enum: [right, left]
          - {type: 'null'}
          title: Side
      type: object
      required: [name]
      title: Flag
      description: 'A prediction that is not a position: an implant, a keypoint outside the image.'
    Image:
      properties:
        sop_instance_uid:
          anyOf:
          - {type: string}
          - {type: 'null'}
          title: Sop Instance Uid
        study_instance_uid:
          anyOf:
          - {type: string}
          - {type: 'null'}
          title: Study Instance Uid
        series_instance_uid:
          anyOf:
          - {type: string}
          - {type: 'null'}
          title: Series Instance Uid
        sha256:
          anyOf:
          - {type: string}
          - {type: 'null'}
          title: Sha256
          description: Of the file as it was sent.
        rows: {type: integer, title: Rows}
        columns: {type: integer, title: Columns}
        frame: {type: integer, title: Frame}
        pane:
          anyOf:
          - {type: integer}
          - {type: 'null'}
          title: Pane
          description: Which pane of a split ultrasound screen.
        spacing_mm:
          anyOf:
          - prefixItems:
            - {type: number}
            - {type: number}
            type: array
            maxItems: 2
            minItems: 2
          - {type: 'null'}
          title: Spacing Mm
          description: Between rows, between columns.
        pixel_aspect: {type: number, title: Pixel Aspect, description: A pixel's height over its width.}
        calibration:
          type: string
          enum: [caller, ball, calibrated, magnification-corrected, detector, unverified, ultrasound-region,
            none]
          title: Calibration
        side_source:
          type: string
          enum: [dicom, caller, marker, screen_text, assumed, unknown]
          title: Side Source
        sides_swapped: {type: boolean, title: Sides Swapped, description: The caller asked for `swap_sides`.,
          default: false}
        age:
          anyOf:
          - {$ref: '#/components/schemas/Age'}
          - {type: 'null'}
        sex:
          anyOf:
          - type: string
            enum: [female, male]
          - {type: 'null'}
          title: Sex
        view:
          anyOf:
          - type: string
            enum: [ap, frog_leg, single_hip]
          - {type: 'null'}
          title: View
          description: On the hip routes.
      type: object
      required: [sop_instance_uid, rows, columns, frame, spacing_mm, pixel_aspect, calibration, side_source,
        age]
      title: Image
    IntervalCalibration:
      properties:
        scale: {type: number, maximum: 1000000.0, minimum: 0.0, title: Scale}
        floor: {type: number, maximum: 1000000.0, minimum: 0.0, title: Floor, description: 'The part that
            no keypoint explains: readers'' variation.', default: 0}
        evidence:
          type: string
          enum: [simulation, model-labelled, clinical-readers]
          title: Evidence
          default: simulation
      type: object
      required: [scale]
      title: IntervalCalibration
      description: An interval's half-width is `hypot(scale * propagated keypoint error, floor)`.
    Keypoint:
      properties:
        name: {type: string, maxLength: 64, title: Name}
        side:
          anyOf:
          - type: string
            enum: [right, left]
          - {type: 'null'}
          title: Side
        x: {type: number, maximum: 1000000.0, minimum: -1000000.0, title: X}
        y: {type: number, maximum: 1000000.0, minimum: -1000000.0, title: Y}
        confidence:
          anyOf:
          - {type: number, maximum: 1.0, minimum: 0.0}
          - {type: 'null'}
          title: Confidence
        source:
          type: string
          enum: [model, reader, confirmed]
          title: Source
          description: '`confirmed` is the model''s, accepted by a reader.'
          default: model
      type: object
      required: [name, side, x, y]
      title: Keypoint
      description: Column and row of the image as stored; (0, 0) is the centre of the first pixel.
    LastMoved:
      description: Where a reader placed several marks that belong together, the rest follow this one.
      properties:
        name: {maxLength: 64, title: Name, type: string}
        side:
          anyOf:
          - enum: [right, left]
            type: string
          - {type: 'null'}
          default: null
          title: Side
      required: [name]
      title: LastMoved
      type: object
    Marks:
      description: Everything that the geometry is computed from.
      properties:
        keypoints:
          items: {$ref: '#/components/schemas/Keypoint'}
          maxItems: 500
          title: Keypoints
          type: array
        contours:
          default: []
          items: {$ref: '#/components/schemas/Contour'}
          maxItems: 20
          title: Contours
          type: array
        spacing_mm:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - {maximum: 100, minimum: 0.0001, type: number}
            - {maximum: 100, minimum: 0.0001, type: number}
            type: array
          - {type: 'null'}
          default: null
          title: Spacing Mm
        pixel_aspect: {default: 1, description: Used when there is no spacing., maximum: 100, minimum: 0.01,
          title: Pixel Aspect, type: number}
        flags:
          default: []
          items: {$ref: '#/components/schemas/Flag'}
          maxItems: 100
          title: Flags
          type: array
        age:
          anyOf:
          - {$ref: '#/components/schemas/Age'}
          - {type: 'null'}
          default: null
          description: As in a result's `image`.
        age_days:
          anyOf:
          - {maximum: 50000, minimum: 0, type: integer}
          - {type: 'null'}
          default: null
          description: Used before `age`.
          title: Age Days
        sex:
          anyOf:
          - enum: [female, male]
            type: string
          - {type: 'null'}
          default: null
          title: Sex
        view:
          anyOf:
          - enum: [ap, frog_leg, single_hip]
            type: string
          - {type: 'null'}
          default: null
          title: View
        last_moved:
          anyOf:
          - {$ref: '#/components/schemas/LastMoved'}
          - {type: 'null'}
          default: null
      required: [keypoints]
      title: Marks
      type: object
    Measurement:
      properties:
        name: {type: string, title: Name}
        side:
          anyOf:
          - type: string
            enum: [right, left]
          - {type: 'null'}
          title: Side
        value:
          anyOf:
          - {type: integer}
          - {type: number}
          - {type: 'null'}
          title: Value
          description: Null when it cannot be measured.
        unit:
          type: string
          enum: [deg, mm, '%', '1']
          title: Unit
        interval:
          anyOf:
          - prefixItems:
            - anyOf:
              - {type: integer}
              - {type: number}
            - anyOf:
              - {type: integer}
              - {type: number}
            type: array
            maxItems: 2
            minItems: 2
          - {type: 'null'}
          title: Interval
          description: 90%, for the truth named in `model.evidence` only.
        label:
          anyOf:
          - {type: string}
          - {type: 'null'}
          title: Label
        reason:
          anyOf:
          - {type: string}
          - {type: 'null'}
          title: Reason
          description: Why the value is null.
        mark:
          anyOf:
          - type: string
            enum: [borderline, abnormal]
          - {type: 'null'}
          title: Mark
          description: 'By the probability of a value past its limit: from 0.75, and from 0.25.'
        note:
          anyOf:
          - {type: string}
          - {type: 'null'}
          title: Note
          description: What a reader must not miss, such as `displaced`.
        corrected: {type: boolean, title: Corrected, description: A reader's correction went into it.,
          default: false}
      type: object
      required: [name, side, value, unit]
      title: Measurement
    Model:
      properties:
        name: {type: string, title: Name}
        version: {type: string, title: Version}
        sha256: {type: string, title: Sha256}
        evidence:
          type: string
          enum: [simulation, model-labelled, clinical-readers]
          title: Evidence
      type: object
      required: [name, version, sha256, evidence]
      title: Model
    OverlayTransform:
      properties:
        matrix:
          maxItems: 2
          minItems: 2
          prefixItems:
          - maxItems: 3
            minItems: 3
            prefixItems:
            - {maximum: 1000000.0, minimum: -1000000.0, type: number}
            - {maximum: 1000000.0, minimum: -1000000.0, type: number}
            - {maximum: 1000000.0, minimum: -1000000.0, type: number}
            type: array
          - maxItems: 3
            minItems: 3
            prefixItems:
            - {maximum: 1000000.0, minimum: -1000000.0, type: number}
            - {maximum: 1000000.0, minimum: -1000000.0, type: number}
            - {maximum: 1000000.0, minimum: -1000000.0, type: number}
            type: array
          title: Matrix
          type: array
      required: [matrix]
      title: OverlayTransform
      type: object
    Predicted:
      properties:
        keypoints:
          items: {$ref: '#/components/schemas/Keypoint'}
          type: array
          maxItems: 500
          title: Keypoints
          default: []
        contours:
          items: {$ref: '#/components/schemas/Contour'}
          type: array
          maxItems: 20
          title: Contours
          default: []
        withheld:
          items: {$ref: '#/components/schemas/Keypoint'}
          type: array
          maxItems: 500
          title: Withheld
          default: []
        withheld_contours:
          items: {$ref: '#/components/schemas/Contour'}
          type: array
          maxItems: 20
          title: Withheld Contours
          default: []
        flags:
          items: {$ref: '#/components/schemas/Flag'}
          type: array
          maxItems: 100
          title: Flags
          default: []
        warnings:
          items: {$ref: '#/components/schemas/Caution'}
          type: array
          maxItems: 100
          title: Warnings
          default: []
        errors:
          items: {$ref: '#/components/schemas/PredictedError'}
          type: array
          maxItems: 5000
          title: Errors
          default: []
        estimates:
          items: {$ref: '#/components/schemas/PredictedValue'}
          type: array
          maxItems: 100
          title: Estimates
          default: []
        calibration:
          additionalProperties: {$ref: '#/components/schemas/IntervalCalibration'}
          propertyNames: {maxLength: 64}
          type: object
          maxProperties: 100
          title: Calibration
          default: {}
        upright:
          prefixItems:
          - prefixItems:
            - type: integer
              enum: [-1, 0, 1]
            - type: integer
              enum: [-1, 0, 1]
            type: array
            maxItems: 2
            minItems: 2
          - prefixItems:
            - type: integer
              enum: [-1, 0, 1]
            - type: integer
              enum: [-1, 0, 1]
            type: array
            maxItems: 2
            minItems: 2
          type: array
          maxItems: 2
          minItems: 2
          title: Upright
          description: The stored directions that are right and down, head up.
          default:
          - [1, 0]
          - [0, 1]
        inverted: {type: boolean, title: Inverted, description: Bone is stored dark., default: false}
        side_source:
          type: string
          enum: [dicom, caller, marker, screen_text, assumed, unknown]
          title: Side Source
          default: unknown
        sides_renamed: {type: boolean, title: Sides Renamed, description: The caller renamed the sides
            afterwards., default: false}
      type: object
      title: Predicted
      description: The model's own annotation, from which `/report` measures again with no network.
    PredictedError:
      properties:
        name: {type: string, maxLength: 64, title: Name}
        side:
          anyOf:
          - type: string
            enum: [right, left]
          - {type: 'null'}
          title: Side
        error: {type: number, maximum: 1000000.0, minimum: 0.0, title: Error}
      type: object
      required: [name, side, error]
      title: PredictedError
      description: A keypoint's expected distance from the truth, in columns.
    PredictedValue:
      properties:
        name: {type: string, maxLength: 64, title: Name}
        side:
          anyOf:
          - type: string
            enum: [right, left]
          - {type: 'null'}
          title: Side
        value: {type: number, maximum: 1000000.0, minimum: -1000000.0, title: Value}
        half_width: {type: number, maximum: 1000000.0, minimum: 0.0, title: Half Width}
      type: object
      required: [name, side, value, half_width]
      title: PredictedValue
      description: A value that a model gave directly, and the half-width of its interval.
    Problem:
      properties:
        title: {title: Title, type: string}
        status: {title: Status, type: integer}
        code: {title: Code, type: string}
        detail: {title: Detail, type: string}
      required: [title, status, code, detail]
      title: Problem
      type: object
    ResultMarks:
      description: A reader's keypoints and contours, alone or in a whole result with the other fields.
      properties:
        keypoints:
          default: []
          items: {$ref: '#/components/schemas/Keypoint'}
          maxItems: 500
          title: Keypoints
          type: array
        contours:
          default: []
          items: {$ref: '#/components/schemas/Contour'}
          maxItems: 20
          title: Contours
          type: array
        last_moved:
          anyOf:
          - {$ref: '#/components/schemas/LastMoved'}
          - {type: 'null'}
          default: null
        reader:
          anyOf:
          - {maxLength: 64, pattern: '^[^\x00-\x1f\x7f]*$', type: string}
          - {type: 'null'}
          default: null
          title: Reader
        confirm: {default: false, description: Accepts the model's keypoints that are not replaced., title: Confirm,
          type: boolean}
        film_sha256:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
          description: They are refused on any other file.
          title: Film Sha256
        analysis:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
          title: Analysis
        image:
          anyOf:
          - {$ref: '#/components/schemas/Image'}
          - {type: 'null'}
          default: null
        options:
          additionalProperties:
            anyOf:
            - {type: boolean}
            - {type: integer}
            - {type: number}
            - {type: string}
          default: {}
          title: Options
          type: object
        predicted:
          anyOf:
          - {$ref: '#/components/schemas/Predicted'}
          - {type: 'null'}
          default: null
        ball:
          anyOf:
          - {$ref: '#/components/schemas/Ball'}
          - {type: 'null'}
          default: null
        model:
          anyOf:
          - {$ref: '#/components/schemas/Model'}
          - {type: 'null'}
          default: null
        models:
          default: []
          items: {$ref: '#/components/schemas/Model'}
          maxItems: 20
          title: Models
          type: array
        flags:
          default: []
          items: {$ref: '#/components/schemas/Flag'}
          maxItems: 100
          title: Flags
          type: array
        warnings:
          default: []
          items: {$ref: '#/components/schemas/Caution'}
          maxItems: 100
          title: Warnings
          type: array
        withheld:
          default: []
          items: {$ref: '#/components/schemas/Keypoint'}
          maxItems: 500
          title: Withheld
          type: array
        withheld_contours:
          default: []
          items: {$ref: '#/components/schemas/Contour'}
          maxItems: 20
          title: Withheld Contours
          type: array
        angles:
          default: []
          items: {$ref: '#/components/schemas/Measurement'}
          maxItems: 200
          title: Angles
          type: array
        scores:
          default: []
          items: {$ref: '#/components/schemas/Measurement'}
          maxItems: 200
          title: Scores
          type: array
        overlay:
          anyOf:
          - {$ref: '#/components/schemas/OverlayTransform'}
          - {type: 'null'}
          default: null
      title: ResultMarks
      type: object
    Caption:
      properties:
        text: {type: string, title: Text}
        centre:
          prefixItems:
          - {type: number}
          - {type: number}
          type: array
          maxItems: 2
          minItems: 2
          title: Centre
      type: object
      required: [text, centre]
      title: Caption
    Cell:
      properties:
        name: {type: string, title: Name}
        side:
          anyOf:
          - type: string
            enum: [right, left]
          - {type: 'null'}
          title: Side
        title: {type: string, title: Title}
        text: {type: string, title: Text, description: 'The value, or the grade where that leads.'}
        label: {type: string, title: Label}
        detail: {type: string, title: Detail, description: 'The interval, or why there is no value.'}
      type: object
      required: [name, side, title, text, label, detail]
      title: Cell
      description: One measurement as text, as in the overlay's table.
    Drawing:
      properties:
        strokes:
          items: {$ref: '#/components/schemas/Stroke'}
          type: array
          title: Strokes
          default: []
        captions:
          items: {$ref: '#/components/schemas/Caption'}
          type: array
          title: Captions
          default: []
        insets:
          items: {$ref: '#/components/schemas/Inset'}
          type: array
          title: Insets
          default: []
        cells:
          items: {$ref: '#/components/schemas/Cell'}
          type: array
          title: Cells
          default: []
        notes:
          items: {type: string}
          type: array
          title: Notes
          description: The sentences that must travel with the numbers.
          default: []
        legend: {type: string, title: Legend, default: ''}
      type: object
      title: Drawing
    Findings:
      properties:
        analysis: {type: string, title: Analysis}
        keypoints:
          items: {$ref: '#/components/schemas/Keypoint'}
          type: array
          title: Keypoints
        contours:
          items: {$ref: '#/components/schemas/Contour'}
          type: array
          title: Contours
        flags:
          items: {$ref: '#/components/schemas/Flag'}
          type: array
          title: Flags
        angles:
          items: {$ref: '#/components/schemas/Measurement'}
          type: array
          title: Angles
        distances:
          items: {$ref: '#/components/schemas/Measurement'}
          type: array
          title: Distances
        scores:
          items: {$ref: '#/components/schemas/Measurement'}
          type: array
          title: Scores
        warnings:
          items: {$ref: '#/components/schemas/Caution'}
          type: array
          title: Warnings
        drawing:
          anyOf:
          - {$ref: '#/components/schemas/Drawing'}
          - {type: 'null'}
        notice: {type: string, title: Notice, default: For research use. Not a medical device.}
      type: object
      required: [analysis, keypoints, contours, flags, angles, distances, scores, warnings]
      title: Findings
    Inset:
      properties:
        centre:
          prefixItems:
          - {type: number}
          - {type: number}
          type: array
          maxItems: 2
          minItems: 2
          title: Centre
        size: {type: number, title: Size}
        outward:
          prefixItems:
          - {type: number}
          - {type: number}
          type: array
          maxItems: 2
          minItems: 2
          title: Outward
      type: object
      required: [centre, size, outward]
      title: Inset
      description: A square to show enlarged, beside the image in the direction `outward`.
    Overlay:
      properties:
        media_type:
          type: string
          enum: [image/jpeg, image/png]
          title: Media Type
        width: {type: integer, title: Width}
        height: {type: integer, title: Height}
        matrix:
          items:
            items: {type: number}
            type: array
          type: array
          title: Matrix
          description: 2 x 3, from keypoints to overlay pixels.
        data: {type: string, title: Data, description: Base64.}
      type: object
      required: [media_type, width, height, matrix, data]
      title: Overlay
    Result:
      properties:
        analysis: {type: string, title: Analysis}
        keypoints:
          items: {$ref: '#/components/schemas/Keypoint'}
          type: array
          title: Keypoints
        contours:
          items: {$ref: '#/components/schemas/Contour'}
          type: array
          title: Contours
        flags:
          items: {$ref: '#/components/schemas/Flag'}
          type: array
          title: Flags
        angles:
          items: {$ref: '#/components/schemas/Measurement'}
          type: array
          title: Angles
        distances:
          items: {$ref: '#/components/schemas/Measurement'}
          type: array
          title: Distances
        scores:
          items: {$ref: '#/components/schemas/Measurement'}
          type: array
          title: Scores
        warnings:
          items: {$ref: '#/components/schemas/Caution'}
          type: array
          title: Warnings
        drawing:
          anyOf:
          - {$ref: '#/components/schemas/Drawing'}
          - {type: 'null'}
        notice: {type: string, title: Notice, default: For research use. Not a medical device.}
        image: {$ref: '#/components/schemas/Image'}
        overlay:
          anyOf:
          - {$ref: '#/components/schemas/Overlay'}
          - {type: 'null'}
        withheld:
          items: {$ref: '#/components/schemas/Keypoint'}
          type: array
          title: Withheld
          description: Predictions that no value uses, for a reader to start from.
          default: []
        withheld_contours:
          items: {$ref: '#/components/schemas/Contour'}
          type: array
          title: Withheld Contours
          default: []
        ball:
          anyOf:
          - {$ref: '#/components/schemas/Ball'}
          - {type: 'null'}
          description: The calibration ball, if one was found.
        reader:
          anyOf:
          - {type: string}
          - {type: 'null'}
          title: Reader
          description: Who corrected or confirmed it.
        model: {$ref: '#/components/schemas/Model'}
        models:
          items: {$ref: '#/components/schemas/Model'}
          type: array
          title: Models
          description: Every pack that went into it.
          default: []
        options:
          additionalProperties:
            anyOf:
            - {type: boolean}
            - {type: integer}
            - {type: number}
            - {type: string}
          type: object
          title: Options
          description: Those in force, by their names in a query.
          default: {}
        predicted:
          anyOf:
          - {$ref: '#/components/schemas/Predicted'}
          - {type: 'null'}
        timing_ms:
          additionalProperties: {type: number}
          type: object
          title: Timing Ms
      type: object
      required: [analysis, keypoints, contours, flags, angles, distances, scores, warnings, image, model,
        timing_ms]
      title: Result
    Results:
      properties:
        results:
          items: {$ref: '#/components/schemas/Result'}
          type: array
          title: Results
        skipped:
          items: {$ref: '#/components/schemas/Skipped'}
          type: array
          title: Skipped
          default: []
      type: object
      required: [results]
      title: Results
    Sent:
      properties:
        stored:
          items: {type: string}
          type: array
          title: Stored
          description: Of `sc`, `sr`, `pr` and `fhir`.
        refused:
          items: {type: string}
          type: array
          title: Refused
          description: The object types that the destination does not take.
        report_uid: {type: string, title: Report Uid, description: The structured report's SOP Instance
            UID.}
      type: object
      required: [stored, refused, report_uid]
      title: Sent
    ServedModel:
      properties:
        name: {type: string, title: Name}
        version: {type: string, title: Version}
        sha256: {type: string, title: Sha256}
        evidence:
          type: string
          enum: [simulation, model-labelled, clinical-readers]
          title: Evidence
        licence: {type: string, title: Licence}
        provider: {type: string, title: Provider}
        precision: {type: string, title: Precision}
        files:
          additionalProperties: {type: string}
          type: object
          title: Files
        title: {type: string, title: Title}
        titles:
          additionalProperties: {type: string}
          type: object
          title: Titles
        keypoints:
          items: {type: string}
          type: array
          title: Keypoints
        contours:
          items: {type: string}
          type: array
          title: Contours
        is_supplementary: {type: boolean, title: Is Supplementary, description: 'Beside another result,
            it needs no decision.'}
        needs_side: {type: boolean, title: Needs Side}
        correctable: {type: boolean, title: Correctable, description: Whether the route has `/measure`.}
        sees_hidden_points: {type: boolean, title: Sees Hidden Points, description: Whether it withholds
            a covered landmark.}
      type: object
      required: [name, version, sha256, evidence, licence, provider, precision, files, title, titles,
        keypoints, contours, is_supplementary, needs_side, correctable, sees_hidden_points]
      title: ServedModel
    ServedModels:
      properties:
        version: {type: string, title: Version, default: 0.3.0}
        models:
          items: {$ref: '#/components/schemas/ServedModel'}
          type: array
          title: Models
        shared:
          items: {$ref: '#/components/schemas/ServedPack'}
          type: array
          title: Shared
          description: The packs that belong to no one route.
        samples:
          items: {type: string}
          type: array
          title: Samples
        destination: {type: boolean, title: Destination, description: Whether results can be sent to a
            PACS.}
        open_from_pacs: {type: boolean, title: Open From Pacs, description: Whether the page may open
            a study by its UID.}
        notice: {type: string, title: Notice, default: For research use. Not a medical device.}
      type: object
      required: [models, shared, samples, destination, open_from_pacs]
      title: ServedModels
    ServedPack:
      properties:
        name: {type: string, title: Name}
        version: {type: string, title: Version}
        sha256: {type: string, title: Sha256}
        evidence:
          type: string
          enum: [simulation, model-labelled, clinical-readers]
          title: Evidence
        licence: {type: string, title: Licence}
        provider: {type: string, title: Provider}
        precision: {type: string, title: Precision}
        files:
          additionalProperties: {type: string}
          type: object
          title: Files
      type: object
      required: [name, version, sha256, evidence, licence, provider, precision, files]
      title: ServedPack
    Skipped:
      properties:
        analysis: {type: string, title: Analysis}
        code: {type: string, title: Code}
        detail: {type: string, title: Detail}
      type: object
      required: [analysis, code, detail]
      title: Skipped
      description: A route for this anatomy that gave no result.
    Stroke:
      properties:
        points:
          items:
            prefixItems:
            - {type: number}
            - {type: number}
            type: array
            maxItems: 2
            minItems: 2
          type: array
          title: Points
        colour:
          prefixItems:
          - {type: integer}
          - {type: integer}
          - {type: integer}
          type: array
          maxItems: 3
          minItems: 3
          title: Colour
        dashed: {type: boolean, title: Dashed, default: false}
      type: object
      required: [points, colour]
      title: Stroke
      description: A polyline in the keypoints' coordinates.
  securitySchemes:
    key: {type: http, scheme: bearer}
