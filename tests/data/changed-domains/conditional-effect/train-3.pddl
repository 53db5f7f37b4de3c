(define (problem train-3) (:domain allotment)
  (:objects b1 b2 b3 - bed)
  (:init (sandy b2) (shady b1) (fed b1) (fed b2) (= (water) 2))
  (:goal (and (grown b1) (grown b2) (grown b3))))
