// A ladder with a rare way up each rung, and a slow start. Plain iteration stops early here.
dtmc

const int N = 30;

module ladder
  rung : [-1..N+1] init -1;
  [] rung=-1 -> 1e-9 : (rung'=0) + 1-1e-9 : true;
  [] rung>=0 & rung<N -> 0.1 : (rung'=rung+1) + 0.9 : (rung'=N+1);
  [] rung>=N -> true;
endmodule

rewards
  true : 1;
endrewards
