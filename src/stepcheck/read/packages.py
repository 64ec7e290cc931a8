"""Commands of common packages, defined in plain terms. A note's own definitions take their place."""

ALWAYS = r"""
\def\relax{} \def\protect{} \def\xspace{} \def\global{} \def\long{} \def\noexpand{}
\def\makeatletter{} \def\makeatother{} \def\newif#1{} \def\require#1{} \def\mathchoice#1#2#3#4{#1}
\def\texorpdfstring#1#2{#1} \def\detokenize#1{#1} \def\lefteqn#1{#1} \def\Aboxed#1{#1}
\NewDocumentCommand\MoveEqLeft{o}{} \NewDocumentCommand\displaybreak{o}{} \def\qedhere{}
\let\shortintertext\intertext
\def\ifstrempty#1{\ifthenelse{\isempty{#1}}} \let\ifblank\ifstrempty
\def\ifstrequal#1#2{\ifthenelse{\equal{#1}{#2}}}
\NewDocumentEnvironment{empheq}{o m}{\begin{align}}{\end{align}}
\NewDocumentEnvironment{block}{d<> m}{\par\textbf{#2}\par}{\par}
\NewDocumentEnvironment{alertblock}{}{\begin{block}}{\par}

\NewDocumentCommand\pause{o}{}
\NewDocumentCommand\uncover{d<> m}{#2} \let\visible\uncover \let\alert\uncover \let\action\uncover
\let\structure\uncover
\NewDocumentCommand\invisible{d<> m}{\IfValueT{#1}{#2}}
\NewDocumentCommand\onslide{s t+ d<> G{}}{#4}
\NewDocumentCommand\alt{d<> m m}{#2}
\NewDocumentCommand\temporal{d<> m m m}{#3}

\NewDocumentCommand\norm{s o m}{\left\|#3\right\|}
\NewDocumentCommand\abs{s o m}{\left|#3\right|}
\NewDocumentCommand\dd{o g}{\mathrm{d}\IfValueT{#1}{^{#1}}\IfValueT{#2}{#2}}
\def\@derivative#1#2#3#4{\frac{#1\IfValueT{#2}{^{#2}} #3}{#1 #4\IfValueT{#2}{^{#2}}}}
\NewDocumentCommand\dv{s o m g}{\IfValueTF{#4}
  {\@derivative{\mathrm{d}}{#2}{#3}{#4}}{\@derivative{\mathrm{d}}{#2}{}{#3}}}
\NewDocumentCommand\pdv{s o m g g}{\IfValueTF{#5}{\frac{\partial^2 #3}{\partial #4 \partial #5}}
  {\IfValueTF{#4}{\@derivative{\partial}{#2}{#3}{#4}}{\@derivative{\partial}{#2}{}{#3}}}}
\let\odv\dv
\def\nicefrac#1#2{\frac{#1}{#2}} \let\sfrac\nicefrac
"""

ON_REQUEST = {
    "physics": r"""
\NewDocumentCommand\qty{g}{\IfValueT{#1}{\left\{#1\right\}}} \let\quantity\qty
\def\pqty#1{\left(#1\right)} \def\bqty#1{\left[#1\right]} \def\Bqty#1{\left\{#1\right\}} \let\vqty\abs
\NewDocumentCommand\vb{s m}{\mathbf{#2}} \NewDocumentCommand\va{s m}{\vec{#2}}
\NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}}
\def\vdot{\cdot} \def\cross{\times} \def\grad{\nabla} \def\laplacian{\nabla^2} \def\order#1{O\left(#1\right)}
\DeclareMathOperator\tr{tr} \DeclareMathOperator\Tr{Tr} \DeclareMathOperator\rank{rank}
\DeclareMathOperator\erf{erf} \let\trace\tr \let\derivative\dv \let\partialderivative\pdv \let\pderivative\pdv
\def\flatfrac#1#2{\frac{#1}{#2}} \NewDocumentCommand\qq{s m}{\quad\text{#2}\quad} \def\qc{,\quad}
\def\qand{\qq{and}} \def\qif{\qq{if}} \def\qfor{\qq{for}}
\def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}} \def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}}
\def\vmqty#1{\begin{vmatrix}#1\end{vmatrix}}
\NewDocumentCommand\mqty{d() o d|| g}{\IfValueT{#1}{\pmqty{#1}}\IfValueT{#2}{\bmqty{#2}}%
\IfValueT{#3}{\vmqty{#3}}\IfValueT{#4}{\begin{matrix}#4\end{matrix}}}
""",
    "commath": r"""
\NewDocumentCommand\del{o m}{\left(#2\right)} \NewDocumentCommand\sbr{o m}{\left[#2\right]}
\NewDocumentCommand\cbr{o m}{\left\{#2\right\}} \def\dif{\mathrm{d}} \let\od\dv \let\pd\pdv
""",
}
