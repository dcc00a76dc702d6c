// Any of the n cells in use may suffer an upset, each with the tiny probability p.
//   refract pinpoint upsets.pm --pf 'P=? [ F upset ]'
dtmc

const double p = 1e-15;

module memory
  n : [1..9] init 1;
  upset : bool;

  [] n<9 & !upset -> 1-pow(1-p,n) : (upset'=true) + pow(1-p,n) : (n'=n+1);
  [] n=9 | upset -> true;
endmodule
