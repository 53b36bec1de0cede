; Shared by the tests' scripts. prelude-gimp2.scm and prelude-gimp3.scm add the version-specific
; part.

(define (value->string value)
  (cond ((string? value) value)
        ((number? value) (number->string value))
        ((memq value '(#t #f)) (if value "1" "0"))
        (else "?")))

; Logs the line "<label> value …", which assert_logged searches for.
(define (log-values label . values)
  (gimp-message (apply string-append "<" label ">"
                       (map (lambda (value) (string-append " " (value->string value))) values))))

; Calls (body), and logs the error that it raises, or "succeeded".
(define (log-outcome label body)
  (let ((previous-hook *error-hook*))
    (call/cc (lambda (return)
               (set! *error-hook* (lambda details (apply log-values label details) (return #f)))
               (body)
               (log-values label "succeeded")))
    (set! *error-hook* previous-hook)))

; Calls (body image layer) on the image in `file`, then exports it to `result` unless that is #f.
(define (with-file file result body)
  (let ((image (open-image file)))
    (gimp-image-clean-all image)
    (body image (car (get-layers image)))
    (if result (export-image image result))
    (gimp-image-delete image)))

(define (apply-clarity image drawable)
  (run-filter plug-in-multires-local-laplacian image drawable 1 0 0 0 0.15 0.5 0 0))

(define (log-dirty-flag label image)
  (log-values label "dirty" (car (gimp-image-is-dirty image))))

; Each load starts a plug-in, so each file is loaded once and cached.
(define image-cache '())
(define (get-cached-image file)
  (if (not (assoc file image-cache))
      (let ((image (open-image file)))
        (gimp-item-set-name (car (get-layers image)) file)
        (set! image-cache (cons (cons file image) image-cache))))
  (cdr (assoc file image-cache)))

; Calls (body image layer…) on an image with a layer for each file, top first, named after it.
(define (with-layers files body)
  (let ((image (car (gimp-image-duplicate (get-cached-image (car files))))))
    (for-each (lambda (file)
                (let ((layer (car (gimp-layer-new-from-drawable
                                   (car (get-layers (get-cached-image file))) image))))
                  (gimp-image-insert-layer image layer 0 99)
                  (gimp-item-set-name layer file)))
              (cdr files))
    (gimp-image-clean-all image)
    (apply body image (get-layers image))
    (gimp-image-delete image)))

; Exports `layer` alone, with its mask applied, at the size of the image's canvas.
(define (export-layer image layer file)
  (let* ((copy (car (gimp-image-duplicate image)))
         (others (get-layers copy))
         (layer-copy (car (gimp-layer-new-from-drawable layer copy))))
    (gimp-image-insert-layer copy layer-copy 0 0)
    (for-each (lambda (other) (gimp-image-remove-layer copy other)) others)
    (gimp-item-set-visible layer-copy TRUE)
    (gimp-item-set-lock-position layer-copy FALSE)
    (gimp-item-set-lock-content layer-copy FALSE)
    (gimp-layer-resize-to-image-size layer-copy)
    (if (> (car (gimp-layer-get-mask layer-copy)) 0) (gimp-layer-remove-mask layer-copy MASK-APPLY))
    (export-image copy file)
    (gimp-image-delete copy)))

; Adds a layer mask that hides `rectangle` (x y width height, in image coordinates).
(define (mask-rectangle image layer . rectangle)
  (apply gimp-image-select-rectangle image CHANNEL-OP-REPLACE rectangle)
  (gimp-selection-invert image)
  (gimp-layer-add-mask layer (car (gimp-layer-create-mask layer ADD-MASK-SELECTION)))
  (gimp-selection-none image))

(define (wait-for-file file) (while (not (file-exists? file)) (usleep 50000)))
