(define (problem train-5) (:domain allotment)
  (:objects b1 b2 b3 - bed)
  (:init (sandy b1) (sandy b3) (shady b1) (fed b1) (fed b3) (= (water) 0))
  (:goal (and (grown b1) (grown b2) (grown b3))))
