(define (problem train-6) (:domain allotment)
  (:objects b1 b2 b3 - bed)
  (:init (sandy b1) (shady b1) (shady b2) (fed b3) (= (water) 3))
  (:goal (and (grown b1) (grown b2) (grown b3))))
