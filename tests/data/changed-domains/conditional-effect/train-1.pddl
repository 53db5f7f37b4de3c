(define (problem train-1) (:domain allotment)
  (:objects b1 b2 b3 - bed)
  (:init (sandy b2) (sandy b3) (shady b3) (fed b3) (= (water) 1))
  (:goal (and (grown b1) (grown b2) (grown b3))))
