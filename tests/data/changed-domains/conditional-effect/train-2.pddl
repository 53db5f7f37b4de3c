(define (problem train-2) (:domain allotment)
  (:objects b1 b2 b3 - bed)
  (:init (sandy b2) (shady b2) (shady b3) (fed b1) (fed b3) (= (water) 0))
  (:goal (and (grown b1) (grown b2) (grown b3))))
