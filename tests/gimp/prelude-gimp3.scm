(define (open-image file) (car (gimp-file-load RUN-NONINTERACTIVE file)))
(define (get-layers image) (vector->list (car (gimp-image-get-layers image))))
(define (create-group image) (car (gimp-group-layer-new image "group")))
(define (export-image image file) (gimp-file-save RUN-NONINTERACTIVE image file))

(define (run-filter procedure image drawable . settings)
  (apply procedure RUN-NONINTERACTIVE image (vector drawable) settings))

; Runs the preview dialog, which shows the last used filter.
(define (run-dialog mode image drawable)
  (plug-in-multires-workbench mode image (vector drawable)))

(define (get-filters layer) (vector->list (car (gimp-drawable-get-filters layer))))

(define u16-gamma PRECISION-U16-NON-LINEAR)
(define (get-offsets layer) (gimp-drawable-get-offsets layer))
(define (get-size layer)
  (list (car (gimp-drawable-get-width layer)) (car (gimp-drawable-get-height layer))))

; Calls a multi-layer procedure with the `selected` layers. Returns its results.
(define (run-on-layers procedure mode image selected . settings)
  (apply procedure mode image (list->vector selected) settings))
