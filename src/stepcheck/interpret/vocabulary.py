"""The words, English and Chinese, that say something about a symbol or a formula. All are regular expressions."""

# What a note must mention before a letter takes its usual meaning.
TOPICS = {
    "probability": r"probab|random|distribut|densit|likelihood|expect|varian|posterior|prior|entropy|bayes|latent"
    r"|\bmean\b|概率|随机|分布|期望|似然|方差|先验|后验",
    "sigmoid": r"sigmoid|logistic|逻辑|对数几率",
    "normal cdf": r"cumulative|\bcdf\b|probit|分布函数",
    "gamma": r"gamma|dirichlet|beta|wishart|伽马",
    "beta": r"beta|贝塔",
    "bits": r"\bbits?\b|base[ -](2|two)|比特|为底",
    "differential": r"differentials?\b(?! (equation|entrop))|全微分|微分",
    "entropy": r"entropy|information|熵",
}

# Words beside a symbol. A word is taken out of the text once it has matched, so the order matters.
ATTRIBUTES = (
    (
        r"\b(not|non-?|nor)\s*(necessarily |always )?(symmetric|diagonal|orthogonal|random|independent|square)|[不非](一定)?(对称|独立|正交)",
        "",
    ),
    (r"\b(with|has|have|having)\b.*\b(variance|deviation)s?\b", ""),
    (r"(skew|anti)-? ?symmetric|反对称", "square tied"),
    (r"positive semi-?definite|non-?negative definite|\bpsd\b|半正定", "matrix positive_semidefinite"),
    (r"positive[ -]definite|\bspd\b|正定", "matrix positive_definite"),
    (r"cross-covariance|互协方差", "matrix tied"),
    (r"(covariance|precision|correlation|scale) matri|(协方差|精度)矩阵", "matrix positive_definite"),
    (r"(kernel|gram|scatter) matri|(核|散度)矩阵", "matrix positive_semidefinite"),
    (r"symmetric|hessian|对称", "square symmetric"),
    (r"positive diagonal( entries| elements)?", "positive"),
    (r"lower[ -]triangular|cholesky factor|下三角", "square lower_triangular"),
    (r"upper[ -]triangular|上三角", "square upper_triangular"),
    (r"diagonal(?! (entr|elem|of))|对角(矩?阵)", "square diagonal"),
    (r"orthonormal columns|列正交", "matrix orthonormal_columns"),
    (r"ortho(gonal|normal)(?=.*matri|\W*$)|rotation matri|正交矩?阵", "square orthonormal_columns"),
    (r"unit (vector|length|norm)|单位向量", "column orthonormal_columns"),
    (r"orthogonal projection matri", "square idempotent symmetric"),
    (r"idempotent|幂等", "square idempotent"),
    (r"full[ -](column[ -])?rank|linearly independent columns|满秩", "matrix full_column_rank"),
    (r"invertible(?!.*function)|non-?singular|可逆|非奇异", "square full_column_rank"),
    (r"identity matri|单位矩?阵", "identity"),
    (
        r"eigen|singular (val|vec)|\b(solution|root|optimal|optimum|minimi[sz]er|maximi[sz]er|inverse|gradient of"
        r"|derivative|residual(?! vector)|projection|sum of|average|total|sample (mean|var)|basis|such that)|特征[值向]|最优|梯度|之和",
        "tied",
    ),
    (r"square matri|方阵", "square"),
    (r"row vector|行向量", "row"),
    (r"\bvectors?\b|向量", "column"),
    (r"matri(x|ces)|矩阵", "matrix"),
    (r"random|\bnoise\b(?! (var|prec|stand|cov|lev))|随机|噪声(?![方标])", "random"),
    (r"i\.?i\.?d|identically distributed|独立同分布", "random independent identical"),
    (r"conditionally independent|条件独立", "conditionally"),
    (r"(?<!linearly )independent(?! (of|variables while))|相互独立|独立", "independent"),
    (r"\b(constants?|fixed|deterministic|known|parameters?)\b|常数|固定|常量", "constant"),
    (r"non-?negative|非负", "nonnegative"),
    (
        r"positive|standard deviation|\bvariance\b|learning rate|step size|正数|正实数|正整数|标准差|(?<!协)方差",
        "positive",
    ),
    (r"integers?\b|natural number|number of|整数|个数|样本数", "scalar integer"),
    (r"real(?!.*(matri|vector))|实数", "scalar real"),
    (r"\b(scalars?|numbers?)\b|标量", "scalar"),
    (r"\b(function|mapping)s?\b|函数", "function"),
    (r"probability mass function|distribution|分布", "distribution"),
    (r"\b(arbitrary|any|every|all|events?)\b|任意", "arbitrary"),
)
# Words that may stand in "let x be ..." and say nothing that we would have to know. Any other word may.
HARMLESS = (
    r"\b(an?|the|is|are|be|has|have|denotes?|and|or|with|in|of|on|let|which|each|both|also|just|some|given|two|three|four|its|their|our"
    r"|as|for|at|here|now|again|strictly|valued|non-?zero|finite|bounded|smooth|differentiable|continuous|convex|discrete"
    r"|latent|hidden|observed|unknown|general|conformable|column|length|size|dimension(al)?|entries|variables?|sequence|data"
    r"|points?|samples?|observations?|measurements?|inputs?|outputs?|targets?|labell?(s|ed)?|features?|responses?|logits?"
    r"|coefficients?|rewards?|counts?|design|weight|step|rate|scale|location|shift|mean|zero|drawn|from|ly|s|columns|rows|modell?ed|gaussian|normal(ly)?|poisson|bernoulli|distributed|coins?|outcomes?|residual|probability mass|second moments?|ones|bias(es)?)\b"
    r"|[是为均都的个一两和与且时给定\W\d\x00]|任|列|维|阶|全|数据|样本|变量|参数|系数|权重|输[入出]|乘子|凸|上|具有|表示|独立"
)
COPULA = r"\s*(,\s*)?(which |each |all |both )?(is|are|be|has|have|denotes?|an?|the|for|as|[都均]?[是为]|表示|具有)(?![a-z])"
CHINESE_PREDICATE = r"^\s*[都均也]?(是|为(?!了))|^\s*(?!的).{0,6}(独立|对称|正定|可逆|满秩|正交|垂直)"
CHINESE = r"[\u4e00-\u9fff]"
# Where the words about one symbol end, and those about the next begin.
PHRASE_BREAK = (
    r"[,;:()，；：、（）]|\b(and|or|with|of|for|where|let|that|by|to|from|on|in|if|then|so|given|than|at|into|over"
    r"|against|when|whose|maps|under|between|times|plus)\b|[且和与及对由设令记把]"
)
LIST_JOINER = r"\s*(,|，|、)?\s*(and( the [a-z ]{1,20})?|和|与|及)?\s*"
SIZE_BEFORE = r"\b(of|with|has) (length|dimension|size|order)\s*$"
SIZE_AFTER = r"\s*(-?\s*dimensional|-vector|维|阶)"
MOMENTS = {
    "mean": r"\b(mean( vector)?|expectation|expected value)\s*$|(均值|期望)为?\s*$",
    "variance": r"\b(co)?variance( matrix)?\s*$|方差(矩阵)?为?\s*$",
    "deviation": r"standard deviation\s*$|标准差为?\s*$",
}
HAS_MOMENT = r"\b(with|has|have|having)\b|服从|具有"
ZERO_MEAN = r"mean zero|zero[ -]mean|零均值|均值为零"
NORMAL_LAW = r"gaussian|normal|高斯|正态"
ROWS = r"\brows? (are |is )?$|的行为?\s*$"
COLUMNS = r"\bcolumns? (are |is )?$|的列为?\s*$"
FUNCTION_OF = r"(function of|with respect to|depends? on|involves?|看作|关于)\s*$"
GIVEN = r"(given|conditional on|给定[^，。]{0,4})\s*$"
EITHER = r"(is|are|be|takes? (the )?values?) (either )?$|取值?为?\s*$"

# The last of these before a formula says what the formula is for.
CUES = {
    "goal": r"(show|prove|verify|check|establish|demonstrate) that|to (show|prove)|\bclaim|求证|需要?证明?|要证|欲证",
    "premise": r"\b(let|define[sd]?|defining|definition|denote[sd]?|write|put|set|setting|suppose|assum\w+|consider|take|choose"
    r"|choosing|such that|satisf\w+|for which|subject to|constraints?|if|when|whenever|provided|unless|as long as|obeys?|hypothesis|model|condition|update"
    r"|solutions? of|solves|equations?|that is|i\.e\.|call|abbreviate|substitut\w+|introduc\w+|require\w*|want|need)\b"
    r"|设|令|记|定义|假[设定]|满足|若|如果|约束|考虑|当|使得",
    "derived": r"\b(then|thus|therefore|hence|so|gives?|giving|yields?|yielding|becomes?|obtains?|gets?|have|follows?|find"
    r"|simplif\w+|reduces?|reads?|implies|leads?|arrive|equivalent\w*|rewrit\w+|expand\w*|solv(e|ing)|rearrang\w+"
    r"|differentiat\w+|collecting|fixes|rewritten|can be written|results? in|consequently|means)\b"
    r"|得|有|则|即|所以|因此|于是|故|可知|从而|展开|化简|解出|求导|求梯度|两边",
}
EXPLAINS = r"\b(where|with|here|since|because|using|used|as|in which|noting|note that|recall)\b|其中|这里|式中|因为|由于"
DENIED = r"not (true|correct|hold|valid)|(is|be) (false|wrong|incorrect)|contradict|absurd|mistake|tempt|fallacy|不成立|错误|反证|矛盾"
OUTSIDE = (
    r"figure|diagram|picture|\blast (week|lecture|time)|(previous|earlier|another) (lecture|chapter|section|week)|\blemma\b(?!\.)"
    r"|we (proved|showed|saw)|textbook|如图|引理|上一[章节]"
)
DEPENDENCE = r"(?<!no )(?<!linearly )independen|uncorrelated|orthogonal|unbiased|markov|graph|naive|i\.?i\.?d|独立|不相关|无偏|马尔"
PROBABILITY_RULES = (
    r"bayes'? ?s? (rule|theorem|formula)|(chain|product|sum) rule|total probability|贝叶斯(公式|定理)|全概率"
)
FOR_ALL = r"\b(every|any|all|arbitrary|always|identity)\b|任意|恒"
APPROXIMATE = r"approximat|taylor|(first|second)[ -]order(?! (cond|optim))|roughly|\b(large|small)\b|stirling|asymptot|modul[oa]|\bmod\b|(drop|omit|discard)\w* (the |all |any )?(\w+ )?(constant|term)|neglect|ignor|up to|近似|泰勒|忽略"
SET_TO_ZERO = r"zero|vanish|stationar|first-order condition|为零|等于零|为 ?0|等于 ?0|驻点"
THEOREM = r"theorem|lemma|proposition|corollary|claim|定理|引理|命题|推论"
PROOF = r"proof|证明"
FRESH_START = r"example|exercise|problem|例|习题"
