// The counter leaves its range if, and only if, it may take a fourth step.
dtmc

const int steps;

module counter
  x : [0..3];
  [] x<steps -> (x'=x+1);
  [] x>=steps -> true;
endmodule
