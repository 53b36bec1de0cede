(define (open-image file) (car (gimp-file-load RUN-NONINTERACTIVE file file)))
(define (get-layers image) (vector->list (cadr (gimp-image-get-layers image))))
(define (create-group image) (car (gimp-layer-group-new image)))

(define (export-image image file)
  (gimp-file-save RUN-NONINTERACTIVE image (car (get-layers image)) file file))

(define (run-filter procedure image drawable . settings)
  (apply procedure RUN-NONINTERACTIVE image drawable settings))

; Runs the preview dialog, which shows the last used filter.
(define (run-dialog mode image drawable)
  (plug-in-multires-local-laplacian mode image drawable 0 0 0 0 0 0 0 0))

(define u16-gamma PRECISION-U16-GAMMA)
(define (get-offsets layer) (gimp-drawable-offsets layer))
(define (get-size layer)
  (list (car (gimp-drawable-width layer)) (car (gimp-drawable-height layer))))

; Calls a multi-layer procedure with the `selected` layers. Returns its results without array
; lengths.
(define (run-on-layers procedure mode image selected . settings)
  (define (set-linked state)
    (for-each (lambda (layer) (gimp-item-set-linked layer state)) selected))
  (if (pair? (cdr selected)) (set-linked TRUE))
  (let ((results (apply procedure mode image (car selected) settings)))
    (set-linked FALSE)
    (if (= (length results) 4) (list (cadr results) (cadddr results)) results)))
