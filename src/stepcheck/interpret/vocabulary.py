"""The words, English and Chinese, that say something about a symbol or a formula, as regular expressions."""


def _any(english: str, chinese: str = "") -> str:
    """Matches any of the comma-separated patterns: English ones as whole words, where `*` ends a stem."""
    whole = [word.strip().replace("*", r"\w*") for word in english.split(",") if word.strip()]
    return "|".join([rf"(?<![a-z])(?:{'|'.join(whole)})(?![a-z])"] * bool(whole) + chinese.split())


# What a note must mention before a letter takes its usual meaning.
TOPICS = {
    "probability": _any(
        "probab*, random*, distribut*, densit*, likelihood*, expect*, (co)?varian*, posterior*, prior*,"
        "entrop*, bayes*, latent, mean",
        "概率 随机 分布 期望 似然 方差 先验 后验",
    ),
    "sigmoid": _any("sigmoid*, logistic", "逻辑 对数几率"),
    "normal cdf": _any("cumulative, cdf, probit", "分布函数"),
    "gamma": _any("(di)?gamma, dirichlet, beta, wishart", "伽马"),
    "beta": _any("beta", "贝塔"),
    "bits": _any("bits?, base[ -](2|two)", "比特 为底"),
    "differential": _any("differentials?(?! (equation|entrop))", "微分"),
    "entropy": _any("entrop*, information", "熵"),
}

# Words beside a symbol, and what they make of it. A word that has matched is taken out, so the order matters.
# "tied" means that it is related to other symbols in a way that only words say.
ATTRIBUTES = (
    (r"\b(not|non-?|nor)\s*(necessarily |always )?(symmetric|diagonal|orthogonal|random|independent)", ""),
    (r"[不非](一定)?(对称|独立|正交)", ""),
    (r"\b(with|has|have|having)\b.*\b(variance|deviation)s?\b", ""),
    (_any("(skew|anti)-? ?symmetric", "反对称"), "square tied"),
    (_any("positive semi-?definite, non-?negative definite, psd", "半正定"), "matrix positive_semidefinite"),
    (_any("positive[ -]definite, spd", "正定"), "matrix positive_definite"),
    (_any("cross-covariance", "互协方差"), "matrix tied"),
    (
        _any("(covariance|precision|correlation|scale) matri*", "(协方差|精度)矩阵"),
        "matrix positive_definite",
    ),
    (_any("(kernel|gram|scatter) matri*", "(核|散度)矩阵"), "matrix positive_semidefinite"),
    (_any("symmetric, hessian", "对称"), "square symmetric"),
    (_any("positive diagonal( entries| elements)?"), "positive"),
    (_any("lower[ -]triangular, cholesky factor", "下三角"), "square lower_triangular"),
    (_any("upper[ -]triangular", "上三角"), "square upper_triangular"),
    (_any("diagonal(?! (entr|elem|of))", "对角矩?阵"), "square diagonal"),
    (_any("orthonormal columns", "列正交"), "matrix orthonormal_columns"),
    (r"ortho(gonal|normal)(?=.*matri|\W*$)|rotation matri\w*|正交矩?阵", "square orthonormal_columns"),
    (_any("unit (vectors?|length|norm)", "单位向量"), "column orthonormal_columns"),
    (_any("full row rank"), "matrix"),
    (_any("idempotent", "幂等"), "square idempotent"),
    (_any("full[ -](column[ -])?rank, linearly independent columns", "满秩"), "matrix full_column_rank"),
    (r"invertible(?!.*function)|non-?singular|可逆|非奇异", "square full_column_rank"),
    (
        _any(
            "eigen*, singular (val|vec)*, solutions?, roots?, optimal, optimum, m(in|ax)imi[sz]ers?, inverse,"
            "gradient of, derivatives?, residuals?(?! vector), projections?, sum of, average, total, basis,"
            "sample (mean|var*), such that, identity",
            "特征[值向] 最优 梯度 之和",
        ),
        "tied",
    ),
    (_any("square matri*", "方阵"), "square"),
    (_any("row vectors?", "行向量"), "row"),
    (_any("vectors?", "向量"), "column"),
    (_any("matri(x|ces)", "矩阵"), "matrix"),
    (_any("random*, noise(?! (var|prec|stand|cov|lev))", "随机 噪声(?![方标])"), "random"),
    (_any(r"i\.?i\.?d, identically distributed", "独立同分布"), "random independent identical"),
    (_any("conditionally independent", "条件独立"), "conditionally"),
    (_any("(?<!linearly )independent(ly)?(?! (of|variables while))", "(相互)?独立"), "independent"),
    (_any("constants?, fixed, deterministic, known, parameters?", "常数 固定 常量"), "constant"),
    (_any("non-?negative", "非负"), "nonnegative"),
    (_any("positive, standard deviation, variance, learning rate, step size"), "positive"),
    (_any("", "正(?=数|实数|整数) 标准差 (?<!协)方差"), "positive"),
    (_any("integers?, natural numbers?, number of", "整数 个数 样本数"), "scalar integer"),
    (_any("reals?", "实数"), "real"),
    (_any("scalars?, numbers?", "标量"), "scalar"),
    (_any("functions?, mappings?", "函数"), "function"),
    (_any("distributions?", "分布"), "distribution"),
    (_any("arbitrary, any, every, all, events?", "任意"), "arbitrary"),
)
# Words in "let x be ..." that say nothing which we would have to know. Any other word may.
HARMLESS = _any(
    "an?, the, is, are, be, has, have, denotes?, and, or, with, in, of, on, let, which, each, both, also,"
    "just, some, given, two, three, four, its, their, our, as, for, at, here, now, again, from, strictly,"
    "valued, non-?zero, finite, bounded, smooth, differentiable, continuous, convex, discrete, latent,"
    "hidden, observed, unknown, general, conformable, columns?, rows, length, size, dimension*, entries,"
    "variables?, sequence, data, points?, samples?, observations?, measurements?, inputs?, outputs?,"
    "targets?, label*, features?, responses?, logits?, coefficients?, rewards?, counts?, design, weight,"
    "step, rate, scale, location, shift, mean, zero, drawn, modell?ed, gaussian, normal*, poisson,"
    "bernoulli, distributed, outcomes?, residual, probability mass, second moments?, ones, bias*",
    r"[是为均都的个一两和与且时给定任列维阶全凸上\W\d\x00] 数据"
    " 样本 变量 参数 系数 权重 输[入出] 乘子 具有 表示",
)

# "x is the failure rate" only names x, but these words in such a phrase give it a property.
QUALIFYING = _any(
    r"\w+(al|ic|ed|ive|ar|ent|ant|ous|less|ian|ary|able|itz), even, odd, unit, probabilit*, proportion*, "
    "share*, fraction*, rotation*, reflection*, permutation*, norms?, bounds?, m(ax|in)im*, largest, "
    "smallest, states",
    "正交 垂直 归一 标准化 中心化 单位 线性 概率 旋转 投影 置换 最[大小] 上界 下界",
)
NAMING = _any("an?, the, its, their, our, two, three", "是 为")

# The grammar that ties words to symbols.
CHINESE = r"[\u4e00-\u9fff]"
COPULA = r"\s*(,\s*)?(which |each |all |both )?(is|are|be|has|have|denotes?|an?|the|for|as)(?![a-z])"
CHINESE_PREDICATE = r"^\s*[都均也]?(是|为(?!了))|^\s*(?!的).{0,6}(独立|对称|正定|可逆|满秩|正交|垂直)"
PHRASE_BREAK = _any(
    "and, or, with, of, for, where, let, that, by, to, from, on, in, if, then, so, given, than, at, into,"
    "over, against, when, whose, maps, under, between, times, plus, after, before, per",
    "[,;:()，；：、（）且和与及对由设令记把]",
)
LIST_JOINER = r"\s*(,|，|、)?\s*(and( the [a-z ]{1,20})?|和|与|及)?\s*"
SIZE_BEFORE = r"\b(of|with|has) (length|dimension|size|order)\s*$"
SIZE_AFTER = r"\s*(-?\s*dimensional|-vector|维|阶)"
MOMENTS = {
    "mean": r"\b(mean( vector)?|expectation|expected value)\s*$|(均值|期望)为?\s*$",
    "variance": r"\b(co)?variance( matrix)?\s*$|方差(矩阵)?为?\s*$",
    "deviation": r"standard deviation\s*$|标准差为?\s*$",
}
HAS_MOMENT = _any("with, has, have, having", "服从 具有 的")
INDEPENDENT_OF = r"(?<!not )independent of( the)?( \w+){0,2}\s*$|独立于\s*$"
ZERO_MEAN = _any("mean zero, zero[ -]mean", "零均值 均值为零")
NORMAL_LAW = _any("gaussian, normal*", "高斯 正态")
ROWS = r"\brows? (are |is )?$|的行为?\s*$"
COLUMNS = r"\bcolumns? (are |is )?$|的列为?\s*$"
FUNCTION_OF = r"(function of|with respect to|depends? on|involves?|看作|关于)\s*$"
GIVEN = r"(given|conditional on|给定[^，。]{0,4})\s*$"
EITHER = r"(is|are|be|takes? (the )?values?) (either )?$|取值?为?\s*$"

# The last of these before a formula says what the formula is for.
CUES = {
    "goal": _any(
        "(show|prove|verify|check|establish) that, to (show|prove), claim*", "求证 需要?证明? 要证 欲证"
    ),
    "premise": _any(
        "let, defin*, denote[sd]?, write, put, set, setting, suppose, assum*, consider, take, choos*,"
        "such that, satisf*, for which, subject to, constraints?, if, when, whenever, provided, unless,"
        "as long as, obeys?, hypothesis, model, condition, update, solutions? of, solves, equations?,"
        r"that is, i\.e\., call, abbreviate, substitut*, introduc*, requir*, want, need",
        "设 令 记 定义 假[设定] 满足 若 如果 约束 考虑 当 使得",
    ),
    "derived": _any(
        "then, thus, therefore, hence, so, gives?, giving, yield*, becomes?, obtains?, gets?, have,"
        "follows?, find, simplif*, reduces?, reads?, implies, leads?, arrive, equivalent*, rewrit*,"
        "expand*, solv(e|ing), rearrang*, differentiat*, collecting, fixes, can be written, results? in,"
        "consequently, means",
        "得 有 则 即 所以 因此 于是 故 可知 从而 展开 化简 解出 求导 求梯度 两边",
    ),
}
EXPLAINS = _any(
    "where, with, here, since, because, using, used, as, in which, noting, note that, recall",
    "其中 这里 式中 因为 由于",
)
DENIED = _any(
    "not (true|correct|hold|valid), (is|be) (false|wrong|incorrect), contradict*, absurd*, mistake*, tempt*,"
    "fallacy, common error, is it true",
    "不成立 错误的 反证 矛盾",
)
# The step may rest on something that is not in the note.
OUTSIDE = _any(
    r"figure, diagram, picture, last (week|lecture|time), lemma(?!\.), we (proved|showed|saw), textbook,"
    "(previous|earlier|another) (lecture|chapter|section|week)",
    "如图 引理 上一[章节]",
)
# The equals sign may stand for something weaker.
APPROXIMATE = _any(
    "approximat*, taylor, (first|second)[ -]order(?! (cond|optim)), roughly, large, small, stirling*,"
    r"asymptot*, modul[oa], mod, (drop|omit|discard)* (the |all |any )?(\w+ )?(constant|term)s?, neglect*,"
    r"ignor*, up to( \w+)?( \w+)? (const*|factors?|order|terms?)",
    "近似 泰勒 忽略",
)
DEPENDENCE = _any(
    "(?<!no )(?<!linearly )independen*, uncorrelated, orthogonal, unbiased, markov*, graph*, naive,"
    r"i\.?i\.?d",
    "独立 不相关 无偏 马尔",
)
PROBABILITY_RULES = _any(
    "bayes'? ?s? (rule|theorem|formula), (chain|product|sum) rule, total probability",
    "贝叶斯(公式|定理) 全概率",
)
EXAMPLE = _any(r"for (example|instance), e\.g, special case", "例如 比如 特殊情")
POINT = r"\bat \$|在\s?\$\s?处"
CASE = _any("if, when, in the case", "若 如果 当")
FOR_ALL = _any("every, any, all, arbitrary, always, identity", "任意 恒")
SET_TO_ZERO = _any("zero, vanish*, stationar*, first-order condition", "(为|等于)\\s?[零0] 驻点")

# Titles.
THEOREM = _any("theorem, lemma, proposition, corollary, claim", "定理 引理 命题 推论")
PROOF = _any("proof", "证明")
FRESH_START = _any("example, exercise, problem", "例 习题")
