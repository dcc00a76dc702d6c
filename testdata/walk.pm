// A fair walk between two absorbing ends, started anywhere.
// From x it reaches N with probability x/N, and stops after x*(N-x) steps on average.
dtmc

const int N = 20;

module walk
  x : [0..N];
  [step] x>0 & x<N -> 0.5 : (x'=x-1) + 0.5 : (x'=x+1);
  [] x=0 | x=N -> true;
endmodule

init true endinit

rewards
  [step] true : 1;
endrewards
